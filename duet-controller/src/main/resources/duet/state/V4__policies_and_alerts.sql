-- What the table policies say about a request. Its tasks' "since" is the time of the enqueue, less the head start.
alter table request
    add pool text not null default '',
    add head_start interval not null default '0';

alter table need add due_at timestamptz not null default now() + interval '1 hour';
create index need_by_due on need (destination, due_at);

alter table task
    add pool text not null default '',
    add released boolean not null default false;
drop index task_next;
create index task_next on task (stage, destination, pool, priority desc, since, id) where state = 'WAITING';

-- The lanes in which no job starts.
create table pause (
    stage text not null,
    destination text not null,
    since timestamptz not null default now(),
    primary key (stage, destination)
);

-- Single figures for the status and the metrics.
create table reading (
    name text primary key,
    value bigint not null
);

create table spool (
    site text not null,
    host text not null,
    used bigint not null,
    room bigint not null,
    primary key (site, host)
);

-- What each channel was last told.
create table alert (
    channel text not null,
    kind text not null,
    subject text not null,
    primary key (channel, kind, subject)
);
