-- Each role, and what ALTER ROLE says of it. The attributes come last, so that none logs in before the rest is set.
with roles as (
    select a.oid as id, 'role ' || quote_ident(rolname) as name, rolsuper, rolinherit, rolcreaterole, rolcreatedb, rolcanlogin,
        rolreplication, rolconnlimit, rolpassword ${with row_security , rolbypassrls}
        ${with resource_queues , rolresqueue, rolresgroup, rolcreaterextgpfd, rolcreatewextgpfd, rolcreaterexthttp}
    from pg_authid a where a.oid >= 16384 or rolname !~ '^pg_'
),
clauses (name, place, aspect, given, taken) as (
    select name, 1, 'connection limit', 'CONNECTION LIMIT ' || rolconnlimit::text, 'CONNECTION LIMIT -1' from roles where rolconnlimit <> -1
    union all
    select name, 2, 'password', 'PASSWORD ' || quote_literal(rolpassword), 'PASSWORD NULL' from roles where rolpassword is not null
    ${with resource_queues union all
    select name, 3, 'resource queue', 'resource queue ' || quote_ident(rsqname), null from roles join pg_resqueue q on q.oid = rolresqueue
    union all
    select name, 4, 'resource group', 'resource group ' || quote_ident(rsgname), null from roles join pg_resgroup g on g.oid = rolresgroup
    union all
    select name, 5, 'external tables ' || which, 'CREATEEXTTABLE ' || which, 'NOCREATEEXTTABLE ' || which
    from (select name, unnest(array[
        case when rolcreaterextgpfd then '(protocol=''gpfdist'', type=''readable'')' end,
        case when rolcreatewextgpfd then '(protocol=''gpfdist'', type=''writable'')' end,
        case when rolcreaterexthttp then '(protocol=''http'')' end]) as which from roles) allowed
    where which is not null
    union all
    select name, 6, 'login denied ' || span, 'DENY ' || span, format('DROP DENY FOR DAY %s TIME %L', start_day, start_time)
    from roles join (
        select *, format('BETWEEN DAY %s TIME %L AND DAY %s TIME %L', start_day, start_time, end_day, end_time) as span
        from pg_auth_time_constraint) denied on authid = id}
    union all
    select name, 7, 'attributes', concat(
        case when not rolsuper then 'NO' end, 'SUPERUSER ', case when not rolinherit then 'NO' end, 'INHERIT ',
        case when not rolcreaterole then 'NO' end, 'CREATEROLE ', case when not rolcreatedb then 'NO' end, 'CREATEDB ',
        case when not rolcanlogin then 'NO' end, 'LOGIN ', case when not rolreplication then 'NO' end, 'REPLICATION'
        ${with row_security , case when rolbypassrls then ' BYPASSRLS' else ' NOBYPASSRLS' end}), null
    from roles
)
select subject, name, aspect, given, taken from (
    select ''::text as subject, name, 0 as place, ''::text as aspect, 'CREATE ROLE ' || substr(name, 6) as given, null::text as taken from roles
    union all
    select name, name, place, aspect, 'ALTER ' || name || ' ' || given, 'ALTER ' || name || ' ' || taken from clauses) facts
order by name, place, aspect
