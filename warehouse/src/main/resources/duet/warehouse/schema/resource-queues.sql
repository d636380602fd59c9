-- CREATE takes no threshold that is lifted, and ALTER has to name each.
with queues as (
    select q.oid as id, 'resource queue ' || quote_ident(rsqname) as name,
        concat(case when rsqcountlimit = -1 then 'ACTIVE THRESHOLD -1 ' end,
            case when rsqcostlimit = -1 then 'COST THRESHOLD -1 ' end,
            case when rsqignorecostlimit in (-1, 0) then 'IGNORE THRESHOLD 0 ' end) as lifted,
        concat_ws(' ', 'ACTIVE THRESHOLD ' || nullif(rsqcountlimit, -1)::float8::numeric::text,
            'COST THRESHOLD ' || round(nullif(rsqcostlimit, -1)::numeric, 2)::text,
            case when rsqovercommit then 'OVERCOMMIT' else 'NOOVERCOMMIT' end,
            'IGNORE THRESHOLD ' || round(nullif(nullif(rsqignorecostlimit, -1), 0)::numeric, 2)::text,
            (select 'WITH (' || string_agg(' ' || resname::text || '='
                        || case when resname = 'memory_limit' and ressetting !~ '^-1' then quote_literal(ressetting) else ressetting end,
                        E',\n' order by restypid) || ')'
             from pg_resqueuecapability join pg_resourcetype using (restypid) where resqueueid = q.oid)) as limits
    from pg_resqueue q
)
select '', name, '', 'CREATE ' || name || ' ' || limits, null from queues where id >= 16384
union all
select '', name, 'limits', 'ALTER ' || name || ' ' || lifted || limits, null from queues
order by 2, 3
