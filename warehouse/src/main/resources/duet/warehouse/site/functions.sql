-- SQL has no arithmetic on transaction ids.
create or replace function duet.xid_number(xid) returns int language internal immutable strict ${with parallel_reads parallel safe} as 'int4up';
create or replace function duet.xid_hash(xid) returns int language internal immutable strict ${with parallel_reads parallel safe} as 'hashint4';
grant execute on function duet.xid_number(xid), duet.xid_hash(xid) to public;

-- Greenplum would evaluate the stable function itself on the coordinator, and not on each segment.
create or replace function duet.local_snapshot() returns txid_snapshot language plpgsql volatile
as 'begin return pg_catalog.txid_current_snapshot(); end';

-- Changes when a table, or any of its partitions, is truncated or replaced.
create or replace function duet.storage_of(relation oid) returns text language plpgsql stable
set search_path = pg_catalog, pg_temp as $$
declare
    generation oid[] := array[relation];
    files bigint := 0;
begin
    while generation <> '{}' loop
        files := files + (select coalesce(sum(hashoid(relfilenode)), 0) from pg_class where oid = any (generation));
        generation := array(select inhrelid from pg_inherits where inhparent = any (generation) and ${partition inhrelid});
    end loop;
    return concat(relation, ':', files);
end $$;

create or replace function duet.require_primary() returns void language plpgsql stable
set search_path = pg_catalog, pg_temp as $$
declare
    site record;
begin
    select * into site from duet.site;
    if site.role is distinct from 'primary' then
        raise exception 'site % is %: enqueue on the primary', site.name,
            case site.role when 'fenced' then 'fenced' else 'a standby' end using errcode = '25006';
    end if;
end $$;
grant execute on function duet.require_primary() to public;

-- Checks all that needs no table. Whatever passes here, the controller can read.
create or replace function duet.check_form(request duet.queue) returns duet.queue language plpgsql
set search_path = pg_catalog, pg_temp as $$
begin
    perform duet.require_primary();
    if length(request.table_name) > 1000 or length(request.run) > 1000 then
        raise exception 'a table name or a run may have at most 1000 characters' using errcode = '22001';
    end if;
    if request.run like 'duet (unattended)%' and not (select rolsuper from pg_roles where rolname = current_user) then
        raise exception 'the name of this run is reserved for Duet' using errcode = '42939';
    end if;
    if request.table_name is null or request.table_name !~ '^(${word of a name}[.])?${word of a name}$' then
        raise exception '% is not a table name', quote_nullable(request.table_name)
            using errcode = '42602', hint = 'Write schema.table, with double quotes as in SQL.';
    end if;
    request.requested_by := current_user;
    perform convert_to(concat(request.table_name, request.run, request.requested_by), 'UTF8');
    request.priority := least(request.priority, 0);
    if request.enqueued_at not between now() - interval '1 min' and clock_timestamp() + interval '1 min' then
        request.enqueued_at := clock_timestamp();
    end if;
    request.storage := null;
    return request;
end $$;

create or replace function duet.check_table(request duet.queue, relation oid) returns duet.queue language plpgsql
set search_path = pg_catalog, pg_temp as $$
declare
    spelling text := substring(request.table_name, '^${word of a name}[.]${word of a name}$');
    schema_name text := case when spelling like '"%' then replace(substr(spelling, 2, length(spelling) - 2), '""', '"')
                             else lower(spelling) end;
    target record;
begin
    if relation is null then
        -- ETL may be about to create it. The owner of a table to drop is checked where it still exists.
        -- Duet itself enqueues a name that it cannot spell, with octal escapes, in order to refuse it.
        if schema_name is null or request.kind = 'copy' and schema_name !~ E'\\\\[23][0-7][0-7]' and not exists (
                select 1 from pg_namespace where nspname = schema_name::name and has_schema_privilege(oid, 'create')) then
            raise exception 'table % does not exist', request.table_name using errcode = '42P01';
        elsif request.kind = 'copy' then
            raise warning 'table % does not exist; the request fails unless it appears soon', request.table_name;
        end if;
        return request;
    end if;
    select n.nspname, c.relname, c.relkind, c.relowner, c.relpersistence into target
    from pg_class c join pg_namespace n on n.oid = c.relnamespace where c.oid = relation;
    request.table_name := quote_ident(target.nspname) || '.' || quote_ident(target.relname);
    if target.relpersistence = 't' or target.relkind not in ('r', 'p', 'v', 'm', 'f', 'S', 'd')
            or target.nspname ~ ${reserved schemas}
                and not (relation = 'pg_largeobject'::regclass and request.kind = 'copy') then
        raise exception '% is not a table that Duet replicates', request.table_name using errcode = '42809';
    end if;
    if request.kind = 'drop' and not pg_has_role(target.relowner, 'usage') then
        raise exception 'only the owner of % may enqueue its drop', request.table_name using errcode = '42501';
    end if;
    if request.kind = 'copy' and not has_table_privilege(relation, 'select') then
        raise exception 'only a role that may read % may enqueue it', request.table_name using errcode = '42501';
    end if;
    perform convert_to(request.table_name, 'UTF8');
    request.storage := duet.storage_of(relation);
    return request;
end $$;

-- Runs with the caller's rights, so every way of enqueuing gets the same checks. Only the look-up of the name sees the
-- caller's search path, in which any operator could be the caller's own.
create or replace function duet.admit() returns trigger language plpgsql as $$
begin
    new := duet.check_form(new);
    return duet.check_table(new, pg_catalog.to_regclass(${regclass_argument new.table_name})::pg_catalog.oid);
end $$;
create or replace function duet.request(tables text[], run text, kind text, priority int, full_copy boolean)
returns uuid language plpgsql as $$
declare
    request uuid := pg_catalog.md5(pg_catalog.random()::text || pg_catalog.clock_timestamp()::text
                                   || pg_catalog.pg_backend_pid()::text)::uuid;
    moment timestamptz := pg_catalog.clock_timestamp();
begin
    if coalesce(pg_catalog.cardinality(tables), 0) not between 1 and 1000 then
        raise exception 'a group has 1 to 1000 tables' using errcode = '22023';
    end if;
    insert into duet.queue (table_name, run, id, kind, priority, full_copy, enqueued_at)
    select pg_catalog.unnest(tables), run, request, kind, priority, full_copy, moment;
    return request;
end $$;

create or replace function duet.enqueue(table_name text, run text default null) returns uuid language plpgsql as $$
begin
    return duet.request(array[table_name], run, 'copy', 0, false);
end $$;

create or replace function duet.enqueue_group(table_names text[], run text default null) returns uuid language plpgsql as $$
begin
    return duet.request(table_names, run, 'copy', 0, false);
end $$;

create or replace function duet.enqueue_drop(table_name text, run text default null) returns uuid language plpgsql as $$
begin
    return duet.request(array[table_name], run, 'drop', 0, false);
end $$;

create or replace function duet.signal(signal_kind text, signal_name text) returns void language plpgsql
set search_path = pg_catalog, pg_temp as $$
begin
    if coalesce(length(signal_name), 0) not between 1 and 1000 or signal_name like 'duet %' then
        raise exception 'a name has 1 to 1000 characters, and does not start with "duet "' using errcode = '22023';
    end if;
    if (select count(*) from duet.signals where given_by = session_user) >= 10000 then
        raise exception 'role % has too many runs and points that are not done', session_user using errcode = '54000';
    end if;
    perform convert_to(signal_name || session_user, 'UTF8');
    insert into duet.signals (kind, name) values (signal_kind, signal_name);
end $$;
revoke all on function duet.signal(text, text) from public;

-- A job that is tried again finds its run open, and goes on with it.
create or replace function duet.open_run(run text) returns void language plpgsql security definer
set search_path = pg_catalog, pg_temp as $$
begin
    perform duet.require_primary();
    if not exists (select 1 from duet.signals where kind = 'open' and name = run and given_by = session_user
                   and id not in (select closes from duet.signals where kind = 'close')) then
        perform duet.signal('open', run);
    end if;
end $$;

create or replace function duet.close_run(run text) returns void language plpgsql security definer
set search_path = pg_catalog, pg_temp as $$
declare
    own text[] := array(select rolname::text from pg_roles where pg_has_role(session_user, oid, 'member'));
begin
    perform duet.require_primary();
    insert into duet.signals (kind, name, closes)
    select 'close', name, id from duet.signals
    where kind = 'open' and name = run and id not in (select closes from duet.signals where kind = 'close')
      and (given_by = any (own) or current_user = any (own));
    if not found then
        raise exception 'no run % is open that role % may close', quote_nullable(run), session_user using errcode = '42704';
    end if;
end $$;
grant execute on function duet.open_run(text), duet.close_run(text) to public;

-- It reads every table, so only the roles that are granted this may ask for one.
create or replace function duet.enqueue_point(name text) returns void language plpgsql security definer
set search_path = pg_catalog, pg_temp as $$
begin
    perform duet.require_primary();
    perform duet.signal('point', name);
end $$;
revoke all on function duet.enqueue_point(text) from public;

create or replace function duet.forget_signal(done uuid) returns void language plpgsql as $$
begin
    ${exclusively duet.signals}
    delete from duet.signals where done in (id, closes);
end $$;
revoke all on function duet.forget_signal(uuid) from public;

-- Greenplum's DELETE locks the whole table. Waiting for that lock would hold up every enqueue or load behind it.
create or replace function duet.prune(requests uuid[]) returns void language plpgsql as $$
begin
    ${exclusively duet.queue}
    delete from duet.queue where id in (select unnest(requests));
end $$;

create or replace function duet.compact() returns void language plpgsql as $$
begin
    ${exclusively duet.applied}
    delete from duet.applied old using duet.applied newer
    where newer.table_name = old.table_name and
        (newer.epoch, newer.sequence, newer.applied_at) > (old.epoch, old.sequence, old.applied_at);
end $$;

create or replace function duet.settle(done uuid[]) returns void language plpgsql as $$
begin
    ${exclusively duet.follow_ups}
    delete from duet.follow_ups where id in (select unnest(done));
end $$;
revoke all on function duet.settle(uuid[]) from public;
