-- Tables' own types, and whatever is temporary, come and go with every ETL job and are left out.
with temporary as (select oid from pg_namespace where nspname ~ '^pg_(toast_)?temp_')
select sum(('x' || left(md5(fact), 15))::bit(60)::bigint) from (
    select r::text from pg_authid r
    union all select m::text from pg_auth_members m
    union all select s::text from pg_db_role_setting s
    union all select d::text from pg_default_acl d
    union all select concat_ws(' ', oid, datdba, datacl) from pg_database where datname = current_database()
    union all select concat_ws(' ', oid, nspname, nspowner, nspacl) from pg_namespace where oid not in (select oid from temporary)
    union all select concat_ws(' ', oid, proowner, proacl) from pg_proc where pronamespace not in (select oid from temporary)
    union all select concat_ws(' ', oid, typowner, typacl) from pg_type where typrelid = 0 and typelem = 0 or typacl is not null
    union all select concat_ws(' ', oid, relacl) from pg_class where oid < 16384
    union all select concat_ws(' ', attrelid, attnum, attacl) from pg_attribute where attrelid < 16384 and attacl is not null
    union all select concat_ws(' ', oid, lanowner, lanacl) from pg_language
    union all select concat_ws(' ', oid, fdwowner, fdwacl) from pg_foreign_data_wrapper
    ${with segments union all select concat_ws(' ', oid, ptcowner, ptcacl) from pg_extprotocol}
    union all select concat_ws(' ', oid, srvowner, srvacl) from pg_foreign_server) facts (fact)
