-- In the primary: runs that were opened, their closes, and the restore points that were asked for. ETL only inserts.
create table duet.signals (
    id uuid not null default md5(random()::text || clock_timestamp()::text || pg_backend_pid()::text)::uuid,
    kind text not null,
    name text not null,
    closes uuid,
    given_by text not null default session_user,
    given_at timestamptz not null default clock_timestamp()
)${distributed randomly};

-- In a standby: the runs that it has published. One is incomplete if an operator cancelled some of its requests.
create table duet.runs (
    id uuid not null,
    name text not null,
    opened_at timestamptz not null,
    closed_at timestamptz not null,
    published_at timestamptz not null default clock_timestamp(),
    complete boolean not null
)${distributed randomly};

create view duet.last_run as
select name, opened_at, closed_at, published_at from duet.runs where complete order by closed_at desc, published_at limit 1;

revoke all on duet.signals, duet.runs, duet.last_run from public;
grant select on duet.last_run to public;

alter table duet.outstanding add column watch text;

-- In the home database: the further ones that the installation protects.
create table duet.databases (name text not null)${distributed randomly};
revoke all on duet.databases from public;

-- Since Greenplum 7 each session takes 20 numbers at a time by default, so that a later version could get a lower one.
alter sequence duet.version_sequence cache 1;
