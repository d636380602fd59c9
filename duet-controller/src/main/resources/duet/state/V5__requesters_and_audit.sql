-- The role whose requests a task serves, or empty if there are several.
alter table task add requester text not null default '';
create index task_by_requester on task (stage, destination, pool, requester) where state = 'WAITING';

-- The commands that changed something. It is never pruned.
create table audit (
    id uuid primary key,
    started_at timestamptz not null,
    operator text not null,
    host text not null,
    command text not null,
    result text,
    lasting boolean not null,
    logged boolean not null default false
);
create index audit_by_time on audit (started_at);
create index audit_to_log on audit (started_at) where not logged;
