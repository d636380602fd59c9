-- One row: the installation that this site belongs to, and the database that it was in when it joined.
create table duet.installation (
    id text not null,
    database text not null
)${distributed replicated};

-- What committed loads have left to do. Loads only insert, so that none waits for another.
create table duet.follow_ups (
    id uuid not null default md5(random()::text || clock_timestamp()::text || pg_backend_pid()::text)::uuid,
    kind text not null,
    item text not null,
    since timestamptz not null
)${distributed randomly};

revoke all on duet.installation, duet.follow_ups from public;
