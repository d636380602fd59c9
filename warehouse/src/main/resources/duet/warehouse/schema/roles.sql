-- Expiry, comments, memberships and settings of roles.
with roles as (select oid, 'role ' || quote_ident(rolname) as name, rolvaliduntil, rolinherit from pg_roles),
settings as (
    select s.setdatabase, s.setrole, split_part(c, '=', 1) as name, substr(c, strpos(c, '=') + 1) as value
    from pg_db_role_setting s, unnest(s.setconfig) c
    where s.setdatabase = 0 or s.setdatabase = (select oid from pg_database where datname = current_database())
)
select name, name, 'expiry', format('alter %s valid until %L', name, rolvaliduntil),
    format('alter %s valid until ''infinity''', name)
from roles where rolvaliduntil <> 'infinity'
union all
select name, name, 'comment', format('comment on %s is %L', name, description), format('comment on %s is null', name)
from roles join pg_shdescription on objoid = roles.oid and classoid = 'pg_authid'::regclass
union all
-- Since PostgreSQL 16 there is one for each grantor. What a superuser's plain GRANT makes is spelled alike on all releases.
select r.name, r.name, 'membership of ' || quote_ident(granted) || coalesce(' from ' || via, ''),
    format('grant %I to %I', granted, member_name) || case
        when via is not null or (j->>'set_option')::boolean is false or (j->>'inherit_option')::boolean <> r.rolinherit then
            format(' with admin %s, inherit %s, set %s', j->>'admin_option', j->>'inherit_option', j->>'set_option')
        when m.admin_option then ' with admin option' else '' end || coalesce(' granted by ' || via, ''),
    format('revoke %I from %I%s cascade', granted, member_name, ' granted by ' || via)
from pg_auth_members m join roles r on r.oid = m.member, row_to_json(m) j,
    pg_get_userbyid(m.roleid) granted, pg_get_userbyid(m.member) member_name,
    lateral (select case when (j->>'set_option') is not null and m.grantor <> 10
        then quote_ident(pg_get_userbyid(m.grantor)) end as via) grantors
union all
select coalesce(r.name, ''), coalesce(r.name, case when s.setdatabase = 0 then 'all roles' else 'the database' end),
    case when s.setdatabase <> 0 and s.setrole <> 0 then 'database ' else '' end || 'setting ' || s.name,
    format('alter %s set %I to %s', target, s.name, case
        -- A list of names has to be given as one literal for each.
        when s.name ~ '^(search_path|temp_tablespaces|\w+_preload_libraries)$' then coalesce((
            select string_agg(quote_literal(coalesce(replace(m[1], '""', '"'), m[2])), ', ')
            from regexp_matches(s.value, '"((?:[^"]|"")*)"|([^,\s]+)', 'g') m), '''''')
        else quote_literal(s.value) end),
    format('alter %s reset %I', target, s.name)
from settings s left join roles r on r.oid = s.setrole,
    lateral (select case
        when s.setdatabase = 0 then coalesce(r.name, 'role all')
        else coalesce(r.name || ' in ', '') || 'database ' || chr(1) end as target) t
