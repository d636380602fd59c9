-- A group has either cores or a share of the processors, and -1 for the other.
with limits as (
    select g.oid as id, 'resource group ' || quote_ident(rsgname) as name, number, word,
        case word
            when 'memory_auditor' then case value when '1' then 'cgroup' else 'vmtracker' end
            when 'cpuset' then quote_literal(value)
            -- It is stored with the OIDs of tablespaces, which differ between sites.
            when 'io_limit' then quote_literal((
                select string_agg(coalesce(spcname::text || substr(item, strpos(item, ':')), item), ';' order by place)
                from unnest(string_to_array(value, ';')) with ordinality items (item, place)
                left join pg_tablespace t on t.oid::text = split_part(item, ':', 1)))
            else value end as setting
    from pg_resgroup g
    join pg_resgroupcapability on resgroupid = g.oid
    join (${group_limits }) words (number, word) on number = reslimittype
    where not (value in ('-1', '') and (number = 2 or word = 'cpuset'))
)
select subject, name, aspect, given, null from (
    -- A server that does not enforce groups refuses any io_limit, even -1.
    select ''::text as subject, id, name, 0 as number, ''::text as aspect,
        format('CREATE %s WITH (%s)', name, string_agg(word || '=' || setting, ', ' order by number)) as given
    from limits where id >= 16384 and word <> 'io_limit' group by id, name
    union all
    select '', id, name, number, word, format('ALTER %s SET %s %s', name, word, setting) from limits) facts
order by id, number
