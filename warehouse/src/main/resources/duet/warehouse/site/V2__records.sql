-- What Duet has put on a standby, beside the tables in its ledger, and since when the primary has been without it.
create table if not exists duet.carried (
    kind text not null,
    object text not null,
    since timestamptz
)${distributed randomly};

-- The tables that the primary has dropped, each in a schema of its own.
create table if not exists duet.dropped (
    table_name text not null,
    kept_in text not null,
    snapshot_at timestamptz,
    dropped_at timestamptz not null default now()
)${distributed randomly};

-- Changes of role and restores, which must outlive the state database.
create table if not exists duet.audit (
    id uuid not null,
    started_at timestamptz not null,
    operator text not null,
    host text not null,
    command text not null,
    result text
)${distributed randomly};
revoke all on duet.carried, duet.dropped, duet.audit from public;

-- Looks a name up without the error that a schema which the caller may not use would raise.
create or replace function duet.readable(spelling text) returns oid language plpgsql stable strict
set search_path = pg_catalog, pg_temp as $$
declare
    words text[] := array(select coalesce(replace(word[1], '""', '"'), word[2])
                          from regexp_matches(spelling, '"((?:[^"]|"")+)"|([^."]+)', 'g') word);
begin
    return (select oid from pg_class
            where relname = words[2]::name and has_table_privilege(oid, 'select')
              and relnamespace = (select oid from pg_namespace where nspname = words[1]::name and has_schema_privilege(oid, 'usage')));
end $$;
grant execute on function duet.readable(text) to public;

create or replace view duet.freshness with (security_barrier) as
select table_name, snapshot_at, concat(epoch, '.', sequence) as version, applied_at,
    case when ${unhidden duet.readable(table_name)} then row_count end as row_count
from (select distinct on (table_name) * from duet.applied order by table_name, epoch desc, sequence desc, applied_at desc) newest
where not dropped and (current_setting('is_superuser')::boolean or duet.readable(table_name) is not null);
