-- The objects other than relations that have an owner, privileges or a comment. It starts the queries that need them.
-- "name" is spelled as ALTER and COMMENT want it, and is the same on both sites.
with stored (classid, oid, namespace, owner, acl, acl_kind) as (
    select tableoid, oid, oid, nspowner, nspacl, 'n' from pg_namespace
    union all select tableoid, oid, pronamespace, proowner, proacl, 'f' from pg_proc
    union all select tableoid, oid, typnamespace, typowner, typacl, 'T' from pg_type t
        where (typrelid = 0 or exists (select 1 from pg_class c where c.oid = t.typrelid and c.relkind = 'c'))
            and not (typelem <> 0 and typlen = -1) and typtype <> 'm'
    union all select tableoid, oid, 0, lanowner, lanacl, 'l' from pg_language
    union all select tableoid, oid, 0, fdwowner, fdwacl, 'F' from pg_foreign_data_wrapper
    union all select tableoid, oid, 0, srvowner, srvacl, 'S' from pg_foreign_server
    union all select tableoid, oid, 0, datdba, datacl, 'd' from pg_database where datname = current_database()
    union all select tableoid, oid, oprnamespace, oprowner, null, null from pg_operator
    union all select tableoid, oid, opcnamespace, opcowner, null, null from pg_opclass
    union all select tableoid, oid, opfnamespace, opfowner, null, null from pg_opfamily
    union all select tableoid, oid, collnamespace, collowner, null, null from pg_collation
    union all select tableoid, oid, connamespace, conowner, null, null from pg_conversion
    union all select tableoid, oid, cfgnamespace, cfgowner, null, null from pg_ts_config
    union all select tableoid, oid, dictnamespace, dictowner, null, null from pg_ts_dict
    union all select tableoid, oid, 0, evtowner, null, null from pg_event_trigger
    union all select tableoid, oid, 0, null, null, null from pg_extension
    union all select tableoid, oid, 0, null, null, null from pg_cast
), sorted as (
    -- What came with the server or an extension keeps its owner and comment, but its privileges are carried.
    select s.*, (s.oid < 16384 and n.nspname is distinct from 'public' and s.acl_kind is distinct from 'd')
        or exists (select 1 from pg_depend d where (d.classid, d.objid) = (s.classid, s.oid) and d.deptype = 'e')
        as supplied
    from stored s left join pg_namespace n on n.oid = s.namespace
    where n.oid is null or n.nspname !~ '^(duet(_dropped_[0-9]+)?|pg_toast|pg_(toast_)?temp_\d+)$'
), objects as (
    select s.*, k.kind, k.identity, k.kind || ' ' || k.identity as name
    from (select * from sorted where not supplied or acl is not null or oid >= 16384 offset 0) s,
        lateral (
            select case i.type when 'aggregate' then 'function' else replace(i.type, '-', ' ') end as kind,
                -- The sites' databases may have different names, and no object's name can hold this character.
                case when s.acl_kind = 'd' then chr(1) else i.identity end as identity
            from pg_identify_object(s.classid, s.oid, 0) i) k
    where k.identity is not null
    -- Greenplum 6 cannot identify a protocol.
    ${with segments union all
    select tableoid, oid, 0, ptcowner, ptcacl, 'E',
        exists (select 1 from pg_depend d where (d.classid, d.objid) = (p.tableoid, p.oid) and d.deptype = 'e'),
        'protocol', quote_ident(ptcname), 'protocol ' || quote_ident(ptcname)
    from pg_extprotocol p}
), catalogs as (
    -- The relations that came with the server are copied by no load, so their privileges are carried here.
    select c.oid, relowner as owner, relacl as acl, format('table %I.%I', nspname, relname) as name
    from pg_class c join pg_namespace n on n.oid = relnamespace where c.oid < 16384 and relkind in ('r', 'v')
)
