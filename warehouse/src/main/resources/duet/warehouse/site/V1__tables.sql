create schema duet;
comment on schema duet is 'Duet: the queue of tables to replicate, and the record of those replicated';

create table duet.site (
    name text not null,
    role text not null check (role in ('primary', 'standby', 'fenced')),
    epoch bigint not null,
    format int not null,
    led_epoch bigint not null,
    upstream text,
    successor text
)${distributed replicated};

-- On a standby, one row: the requests that it lacked at the controller's last poll.
create table duet.outstanding (
    epoch bigint not null,
    polled_at timestamptz not null,
    requests text not null
)${distributed replicated};
insert into duet.outstanding values (0, now(), '[]');

-- Each time that this site became the primary, with the report of what was lost.
create table duet.promotions (
    epoch bigint not null,
    promoted_at timestamptz not null default now(),
    planned boolean not null,
    former_primary text not null,
    report text not null,
    fenced boolean not null,
    finished boolean not null
)${distributed randomly};

create sequence duet.version_sequence;

-- Rows that share an id are one request.
create table duet.queue (
    table_name text not null,
    run text,
    id uuid not null default md5(random()::text || clock_timestamp()::text || pg_backend_pid()::text)::uuid,
    kind text not null default 'copy' check (kind in ('copy', 'drop')),
    priority int not null default 0,
    full_copy boolean not null default false,
    enqueued_at timestamptz not null default clock_timestamp(),
    requested_by text,
    storage text
)${distributed randomly};

-- The ledger. Loads only insert, so that none waits for another.
create table duet.applied (
    table_name text not null,
    epoch bigint not null,
    sequence bigint not null,
    snapshot_at timestamptz not null,
    applied_at timestamptz not null default clock_timestamp(),
    dropped boolean not null,
    row_count bigint not null,
    shape text not null,
    parts text not null
)${distributed by (table_name)};
create index applied_by_table on duet.applied (table_name);

create table duet.saved_views (
    view_name text not null,
    definition text not null,
    reason text not null,
    saved_at timestamptz not null default clock_timestamp()
)${distributed randomly};

