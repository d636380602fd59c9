-- Each way in which an access list departs from what a new object would have.
, lists (subject, object, prefix, target, owner, acl, usual, part) as (
    select case when oid >= 16384 then name else '' end, name, '',
        case kind when 'server' then 'foreign ' else '' end || name, owner, acl,
        -- No letter stands for a protocol in Greenplum 6.
        case acl_kind when 'E' then array[makeaclitem(owner, owner, 'SELECT', false), makeaclitem(owner, owner, 'INSERT', false)]
            else acldefault(acl_kind::"char", owner) end, ''
    from objects where acl is not null
    union all
    -- Releases come with different lists, so only what has been changed since counts. The owner is a superuser.
    select c.name, c.name || part, '', c.name, owner,
        array(select item from unnest(list) item where (select min(grantee::bigint) from aclexplode(array[item])) <> owner::bigint),
        ${with initial_privileges (select array_agg(item) from pg_init_privs, unnest(initprivs) item
            where (objoid, classoid, objsubid) = (c.oid, 'pg_class'::regclass, number)
              and (select min(grantee::bigint) from aclexplode(array[item])) <> owner::bigint)}
        ${without initial_privileges null}, part
    from catalogs c, lateral (select 0, '', acl
        union all select attnum, format(' (%I)', attname), attacl from pg_attribute where attrelid = c.oid
            and (attacl is not null ${with initial_privileges or (attrelid, attnum) in (select objoid, objsubid from pg_init_privs where objsubid > 0)})) a (number, part, list)
    union all
    select 'role ' || quote_ident(role), 'default privileges ' || scope || ' on ' || target,
        'alter default privileges ' || scope || ' ', target, defaclrole, defaclacl,
        case when defaclnamespace = 0 then acldefault(translate(defaclobjtype::text, 'S', 's')::"char", defaclrole) end, ''
    from pg_default_acl left join pg_namespace n on n.oid = defaclnamespace, pg_get_userbyid(defaclrole) role,
        lateral (select 'for role ' || quote_ident(role) || coalesce(' in schema ' || quote_ident(nspname), '') as scope,
            case defaclobjtype when 'r' then 'tables' when 'S' then 'sequences' when 'f' then 'functions'
                when 'T' then 'types' when 'n' then 'schemas' when 'L' then 'large objects' end as target) t
    where nspname is distinct from 'duet'
), departures as (
    select l.*, d.* from lists l, lateral (
        select true as held, * from (
            select * from aclexplode(case when cardinality(acl) > 0 then acl end)
            except select * from aclexplode(usual)) added
        union all
        select false, * from aclexplode(usual) u
        where (u.grantee, u.privilege_type) not in (
            select grantee, privilege_type from aclexplode(case when cardinality(acl) > 0 then acl end)
            where grantor = u.grantor)) d
), statements as (
    select d.*, who,
        format('%sgrant %s on %s to %s%s', prefix, privilege_type || part, target, who,
            case when is_grantable then ' with grant option' end) as give,
        -- This CASCADE reaches only privileges that the grantee passed on.
        format('%srevoke %s on %s from %s cascade', prefix, privilege_type || part, target, who) as take,
        case when grantor <> owner then quote_ident(pg_get_userbyid(grantor)) end as via
    from departures d,
        lateral (select case grantee when 0 then 'public' else quote_ident(pg_get_userbyid(grantee)) end as who) w
)
select subject, object,
    concat(case when not held then 'no ' end, lower(privilege_type), ' for ', who, ' from ' || via),
    concat('set local role ' || via || '; ', case when held then give else take end, '; set local role none'),
    concat('set local role ' || via || '; ', case when held then take else give end, '; set local role none')
from statements
order by via is not null, not is_grantable, object, who
