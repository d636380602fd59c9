SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA duet;
ALTER SCHEMA duet OWNER TO dba;
COMMENT ON SCHEMA duet IS 'Duet: the queue of tables to replicate, and the record of those replicated';
CREATE FUNCTION duet.admit() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
begin
    new := duet.check_form(new);
    return duet.check_table(new, pg_catalog.to_regclass(new.table_name)::pg_catalog.oid);
end $$;
ALTER FUNCTION duet.admit() OWNER TO dba;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE duet.queue (
    table_name text NOT NULL,
    run text,
    id uuid DEFAULT (md5((((random())::text || (clock_timestamp())::text) || pg_backend_pid())))::uuid NOT NULL,
    kind text DEFAULT 'copy'::text NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    full_copy boolean DEFAULT false NOT NULL,
    enqueued_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    requested_by text,
    storage text,
    CONSTRAINT queue_kind_check CHECK ((kind = ANY (ARRAY['copy'::text, 'drop'::text])))
);
ALTER TABLE duet.queue OWNER TO dba;
CREATE FUNCTION duet.check_form(request duet.queue) RETURNS duet.queue
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
declare
    site record;
begin
    select * into site from duet.site;
    if site.role is distinct from 'primary' then
        raise exception 'site % is %: enqueue on the primary', site.name,
            case site.role when 'fenced' then 'fenced' else 'a standby' end using errcode = '25006';
    end if;
    if length(request.table_name) > 1000 or length(request.run) > 1000 then
        raise exception 'a table name or a run may have at most 1000 characters' using errcode = '22001';
    end if;
    if request.table_name is null or request.table_name !~ '^([[:space:]]*("([^"]|"")+"|[^[:space:]."]+)[[:space:]]*[.])?[[:space:]]*("([^"]|"")+"|[^[:space:]."]+)[[:space:]]*$' then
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
end $_$;
ALTER FUNCTION duet.check_form(request duet.queue) OWNER TO dba;
CREATE FUNCTION duet.check_table(request duet.queue, relation oid) RETURNS duet.queue
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
declare
    spelling text := substring(request.table_name, '^[[:space:]]*("([^"]|"")+"|[^[:space:]."]+)[[:space:]]*[.][[:space:]]*("([^"]|"")+"|[^[:space:]."]+)[[:space:]]*$');
    schema_name text := case when spelling like '"%' then replace(substr(spelling, 2, length(spelling) - 2), '""', '"')
                             else lower(spelling) end;
    target record;
begin
    if relation is null then
        -- ETL may be about to create it. The owner of a table to drop is checked where it still exists.
        if schema_name is null or request.kind = 'copy' and not exists (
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
    if target.relpersistence = 't' or target.relkind not in ('r', 'p', 'v', 'm', 'f', 'S')
            or target.nspname ~ '^(pg_.*|duet|information_schema|gp_toolkit)$' then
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
end $_$;
ALTER FUNCTION duet.check_table(request duet.queue, relation oid) OWNER TO dba;
CREATE FUNCTION duet.compact() RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
    
    delete from duet.applied old using duet.applied newer
    where newer.table_name = old.table_name and (newer.epoch, newer.sequence) > (old.epoch, old.sequence);
end $$;
ALTER FUNCTION duet.compact() OWNER TO dba;
CREATE FUNCTION duet.enqueue(table_name text, run text DEFAULT NULL::text) RETURNS uuid
    LANGUAGE plpgsql
    AS $$
begin
    return duet.request(array[table_name], run, 'copy', 0, false);
end $$;
ALTER FUNCTION duet.enqueue(table_name text, run text) OWNER TO dba;
CREATE FUNCTION duet.enqueue_drop(table_name text, run text DEFAULT NULL::text) RETURNS uuid
    LANGUAGE plpgsql
    AS $$
begin
    return duet.request(array[table_name], run, 'drop', 0, false);
end $$;
ALTER FUNCTION duet.enqueue_drop(table_name text, run text) OWNER TO dba;
CREATE FUNCTION duet.enqueue_group(table_names text[], run text DEFAULT NULL::text) RETURNS uuid
    LANGUAGE plpgsql
    AS $$
begin
    return duet.request(table_names, run, 'copy', 0, false);
end $$;
ALTER FUNCTION duet.enqueue_group(table_names text[], run text) OWNER TO dba;
CREATE FUNCTION duet.prune(requests uuid[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
    
    delete from duet.queue where id in (select unnest(requests));
end $$;
ALTER FUNCTION duet.prune(requests uuid[]) OWNER TO dba;
CREATE FUNCTION duet.request(tables text[], run text, kind text, priority integer, full_copy boolean) RETURNS uuid
    LANGUAGE plpgsql
    AS $$
declare
    request uuid := pg_catalog.md5(pg_catalog.random()::text || pg_catalog.clock_timestamp()::text
                                   || pg_catalog.pg_backend_pid())::uuid;
    moment timestamptz := pg_catalog.clock_timestamp();
begin
    if coalesce(pg_catalog.cardinality(tables), 0) not between 1 and 1000 then
        raise exception 'a group has 1 to 1000 tables' using errcode = '22023';
    end if;
    insert into duet.queue (table_name, run, id, kind, priority, full_copy, enqueued_at)
    select pg_catalog.unnest(tables), run, request, kind, priority, full_copy, moment;
    return request;
end $$;
ALTER FUNCTION duet.request(tables text[], run text, kind text, priority integer, full_copy boolean) OWNER TO dba;
CREATE FUNCTION duet.storage_of(relation oid) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
declare
    generation oid[] := array[relation];
    files bigint := 0;
begin
    while generation <> '{}' loop
        files := files + (select coalesce(sum(hashoid(relfilenode)), 0) from pg_class where oid = any (generation));
        generation := array(select inhrelid from pg_inherits where inhparent = any (generation));
    end loop;
    return relation || ':' || files;
end $$;
ALTER FUNCTION duet.storage_of(relation oid) OWNER TO dba;
CREATE FUNCTION duet.xid_hash(xid) RETURNS integer
    LANGUAGE internal IMMUTABLE STRICT
    AS $$hashint4$$;
ALTER FUNCTION duet.xid_hash(xid) OWNER TO dba;
CREATE FUNCTION duet.xid_number(xid) RETURNS integer
    LANGUAGE internal IMMUTABLE STRICT
    AS $$int4up$$;
ALTER FUNCTION duet.xid_number(xid) OWNER TO dba;
CREATE TABLE duet.applied (
    table_name text NOT NULL,
    epoch bigint NOT NULL,
    sequence bigint NOT NULL,
    snapshot_at timestamp with time zone NOT NULL,
    applied_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    dropped boolean NOT NULL,
    row_count bigint NOT NULL,
    shape text NOT NULL,
    parts text NOT NULL
);
ALTER TABLE duet.applied OWNER TO dba;
CREATE VIEW duet.freshness AS
 SELECT newest.table_name,
    newest.snapshot_at,
    ((newest.epoch || '.'::text) || newest.sequence) AS version,
    newest.applied_at,
    newest.row_count
   FROM ( SELECT DISTINCT ON (applied.table_name) applied.table_name,
            applied.epoch,
            applied.sequence,
            applied.snapshot_at,
            applied.applied_at,
            applied.dropped,
            applied.row_count,
            applied.shape,
            applied.parts
           FROM duet.applied
          ORDER BY applied.table_name, applied.epoch DESC, applied.sequence DESC) newest
  WHERE (NOT newest.dropped);
ALTER TABLE duet.freshness OWNER TO dba;
CREATE TABLE duet.outstanding (
    epoch bigint NOT NULL,
    polled_at timestamp with time zone NOT NULL,
    requests text NOT NULL
);
ALTER TABLE duet.outstanding OWNER TO dba;
CREATE TABLE duet.promotions (
    epoch bigint NOT NULL,
    promoted_at timestamp with time zone DEFAULT now() NOT NULL,
    planned boolean NOT NULL,
    former_primary text NOT NULL,
    report text NOT NULL,
    fenced boolean NOT NULL,
    finished boolean NOT NULL
);
ALTER TABLE duet.promotions OWNER TO dba;
CREATE TABLE duet.saved_views (
    view_name text NOT NULL,
    definition text NOT NULL,
    reason text NOT NULL,
    saved_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
ALTER TABLE duet.saved_views OWNER TO dba;
CREATE TABLE duet.site (
    name text NOT NULL,
    role text NOT NULL,
    epoch bigint NOT NULL,
    format integer NOT NULL,
    led_epoch bigint NOT NULL,
    upstream text,
    successor text,
    CONSTRAINT site_role_check CHECK ((role = ANY (ARRAY['primary'::text, 'standby'::text, 'fenced'::text])))
);
ALTER TABLE duet.site OWNER TO dba;
CREATE SEQUENCE duet.version_sequence
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER TABLE duet.version_sequence OWNER TO dba;
CREATE TABLE public.arrived (
    id integer
);
ALTER TABLE public.arrived OWNER TO dba;
CREATE TABLE public.delivered (
    id integer
);
ALTER TABLE public.delivered OWNER TO dba;
CREATE TABLE public.dumped (
    id integer
);
ALTER TABLE public.dumped OWNER TO dba;
COPY duet.applied (table_name, epoch, sequence, snapshot_at, applied_at, dropped, row_count, shape, parts) FROM stdin;
public.dumped	1	3	2027-01-04 12:14:02.19995+00	2027-01-04 12:14:09.811481+00	f	3	642e5024c8e7238989f892af6bf3a625e7e1c24f269ff2b42222f522b8f0b534	[{"source":"36ae2cd61f6839d3dd6b5edda8b3f59d5655db46","local":"ee8a75ea7a2f383cfee93ca4d9f2c4fbbb15fed4","slices":1,"content":"e1470dfe193fe8af63eb3c9612d2dae8d19117bbf80cf9a17c37eaac87e378b8"}]
public.delivered	1	2	2027-01-04 12:14:02.19995+00	2027-01-04 12:14:09.811623+00	f	3	344488b2d15d3be1b2486b42acb1e88f913d0fe8532b4d166e581085c344a781	[{"source":"ee8a75ea7a2f383cfee914b837fc4a331e802526","local":"eba13dd4a24253de0db03ca4d9f2c4fbbb15fed4","slices":1,"content":"b450d9a3e64b2f5d2136610ea14afd103a898f3c728e7e8886715291406de1e1"}]
public.arrived	1	1	2027-01-04 12:14:02.19995+00	2027-01-04 12:14:09.811627+00	f	3	59a197773398c90a86014b5ce92883710f10b2f55f4cad50ec34a10719611fbd	[{"source":"eba13dd4a24253de0db0410e7de65fe902dc914f","local":"36ae2cd61f6839d3dd6b3ca4d9f2c4fbbb15fed4","slices":1,"content":"d57b783d5497c92663df1c1b9739f4b9768cc3d848fa0c0655b9731d8f74f016"}]
\.
COPY duet.outstanding (epoch, polled_at, requests) FROM stdin;
1	2027-01-04 12:14:34.225818+00	[{"table":"public.arrived","run":"night","enqueued_at":"2027-01-04T12:14:27.333972Z","seen_at":"2027-01-04T12:14:27.350038Z","version":"1.4"},{"table":"public.dumped","run":"night","enqueued_at":"2027-01-04T12:14:33.415834Z","seen_at":"2027-01-04T12:14:33.489560Z","version":"1.5"}]
\.
COPY duet.promotions (epoch, promoted_at, planned, former_primary, report, fenced, finished) FROM stdin;
\.
COPY duet.queue (table_name, run, id, kind, priority, full_copy, enqueued_at, requested_by, storage) FROM stdin;
\.
COPY duet.saved_views (view_name, definition, reason, saved_at) FROM stdin;
\.
COPY duet.site (name, role, epoch, format, led_epoch, upstream, successor) FROM stdin;
reserve	standby	1	1	0	main	\N
\.
COPY public.arrived (id) FROM stdin;
1
2
3
\.
COPY public.delivered (id) FROM stdin;
1
2
3
\.
COPY public.dumped (id) FROM stdin;
1
2
3
\.
SELECT pg_catalog.setval('duet.version_sequence', 1, false);
CREATE INDEX applied_by_table ON duet.applied USING btree (table_name);
CREATE TRIGGER admit BEFORE INSERT ON duet.queue FOR EACH ROW EXECUTE FUNCTION duet.admit();
GRANT USAGE ON SCHEMA duet TO PUBLIC;
GRANT INSERT ON TABLE duet.queue TO PUBLIC;
REVOKE ALL ON FUNCTION duet.compact() FROM PUBLIC;
REVOKE ALL ON FUNCTION duet.prune(requests uuid[]) FROM PUBLIC;
GRANT SELECT ON TABLE duet.freshness TO PUBLIC;
GRANT SELECT ON TABLE duet.site TO PUBLIC;
