-- The leading controller. Every change of state locks this row first.
create table controller (
    only_row boolean primary key default true check (only_row),
    run text,
    host text,
    pid bigint,
    heartbeat_at timestamptz,
    polled_at timestamptz,
    primary_site text,
    epoch bigint not null default 0
);
insert into controller default values;

-- Trouble that belongs to no table, and things that the operator should know.
create table notice (
    subject text primary key,
    message text not null,
    since timestamptz not null default now()
);

create table request (
    id uuid primary key,
    tables text[] not null,
    is_drop boolean not null,
    run text,
    requested_by text not null,
    enqueued_at timestamptz not null,
    priority int not null,
    full_copy boolean not null,
    epoch bigint not null,
    redumps int not null default 0,
    abandoned text,
    pruned boolean not null default false
);
create index request_in_queue on request (enqueued_at) where not pruned;

create table version (
    folder text primary key,
    epoch bigint not null,
    sequence bigint not null,
    site text not null,
    tables text[] not null,
    requests uuid[] not null,
    snapshot_at timestamptz not null,
    row_count bigint not null,
    bytes bigint not null,
    manifest text not null
);

-- A dump to make, or a version to bring to one destination.
create table task (
    id bigint generated always as identity primary key,
    stage text not null,
    state text not null default 'WAITING',
    destination text not null default '',
    folder text,
    sequence bigint not null default 0,
    tables text[] not null,
    priority int not null,
    since timestamptz not null,
    bytes bigint not null default 0,
    solo boolean not null default false,
    full_copy boolean not null default false,
    missed text[] not null default '{}',
    held_for text,
    attempts int not null default 0,
    deferrals int not null default 0,
    problem text,
    problem_since timestamptz,
    error text,
    job text,
    not_before timestamptz not null default now(),
    ready_at timestamptz not null default now(),
    started_at timestamptz
);
create index task_next on task (stage, destination, priority desc, since, id) where state = 'WAITING';
create index task_by_table on task using gin (tables) with (fastupdate = off);
create index task_by_tables on task using hash (tables) where stage = 'BACKUP';
create index task_by_folder on task (folder);
create index task_running on task (job) where state = 'RUNNING';

-- What a request still lacks, and the task that will bring it.
create table need (
    request uuid not null,
    destination text not null,
    task bigint not null,
    enqueued_at timestamptz not null,
    primary key (request, destination)
);
create index need_by_task on need (task);
create index need_by_age on need (destination, enqueued_at);

-- The newest version of each table that each destination has.
create table delivered (
    table_name text not null,
    destination text not null,
    folder text not null,
    epoch bigint not null,
    sequence bigint not null,
    primary key (table_name, destination)
);
create index delivered_by_folder on delivered (folder);

-- Loaded tables that still want ANALYZE, or VACUUM too.
create table upkeep (
    site text not null,
    table_name text not null,
    vacuum boolean not null,
    since timestamptz not null default now(),
    primary key (site, table_name)
);

create table step (
    id bigint generated always as identity primary key,
    stage text not null,
    destination text not null,
    tables text[] not null,
    version text,
    outcome text not null,
    message text,
    row_count bigint,
    bytes bigint not null,
    ready_at timestamptz not null,
    started_at timestamptz not null,
    finished_at timestamptz not null default clock_timestamp()
);
create index step_by_table on step using gin (tables);
create index step_done on step (stage, id) where outcome = 'DONE';

create table total (
    stage text primary key,
    objects bigint not null,
    bytes bigint not null
);

create table schedule (
    chore text primary key,
    ran_at timestamptz not null
);
