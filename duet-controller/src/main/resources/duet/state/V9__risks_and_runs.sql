-- Each protected table of the primary. Times are by the primary's clock, like those of snapshots.
create table watched (
    table_name text primary key,
    destinations text[] not null,
    lag_target interval not null,
    stamp bigint,
    -- It may have changed between these two, unless they are null.
    since timestamptz,
    until timestamptz,
    -- A change that a recent dump may have covered is not counted until it has been looked into, or until then.
    counts_from timestamptz,
    -- The snapshot of the newest version that it was found to differ from.
    differs_from timestamptz,
    asked_until timestamptz,
    floor bigint,
    why text,
    tried_at timestamptz not null default '-infinity',
    swept_at timestamptz
);
create index watched_at_risk on watched (table_name) where since is not null;
create index watched_by_sweep on watched (swept_at nulls first) where since is null;

create view at_risk as
select w.table_name, d.destination, greatest(w.since, v.snapshot_at) as since, w.until, w.lag_target, w.counts_from, w.why
from watched w cross join unnest(w.destinations) d (destination)
left join delivered l on (l.table_name, l.destination) = (w.table_name, d.destination)
left join version v on v.folder = l.folder
where w.since is not null and coalesce(v.snapshot_at, '-infinity') < w.until;

-- The protected tables of which no standby has any version.
create table unprotected (
    table_name text primary key,
    due_at timestamptz not null
);

create table run (
    id uuid primary key,
    name text not null,
    opened_by text not null,
    opened_at timestamptz not null,
    closed_at timestamptz,
    complete boolean not null default true
);

alter table need add run uuid;
create index need_by_run on need (run, destination) where run is not null;

-- What its own chunks take in a spool or an archive.
alter table version add stored_bytes bigint not null default 0;

-- The other databases of the primary's cluster that no installation protects.
alter table controller add unprotected_databases text[] not null default '{}';
