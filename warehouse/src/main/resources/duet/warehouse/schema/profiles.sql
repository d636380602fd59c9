-- Cloudberry's password profiles. A lock that failed logins have brought about is the site's own, and passes.
with profiles as (
    select oid as id, 'profile ' || quote_ident(prfname) as name,
        format('failed_login_attempts %s password_lock_time %s password_reuse_max %s',
            prffailedloginattempts, prfpasswordlocktime, prfpasswordreusemax) as limits
    from pg_profile
),
roles as (select 'role ' || quote_ident(rolname) as name, * from pg_authid where rolname !~ '^pg_')
select subject, name, aspect, given, taken from (
    select 1 as place, ''::text as subject, name, ''::text as aspect, 'create ' || name as given, null::text as taken from profiles where id >= 16384
    union all
    select 2, '', name, 'limits', 'alter ' || name || ' limit ' || limits, null from profiles
    union all
    select 3, r.name, r.name, 'profile', 'alter ' || r.name || ' ' || p.name, 'alter ' || r.name || ' profile pg_default'
    from roles r join profiles p on id = rolprofile and id >= 16384
    union all
    select 4, name, name, 'use of its profile', 'alter ' || name || ' enable profile', 'alter ' || name || ' disable profile'
    from roles where rolenableprofile
    union all
    select 5, name, name, 'lock', 'alter ' || name || ' account lock', 'alter ' || name || ' account unlock'
    from roles where rolaccountstatus = 2) facts
order by place, name
