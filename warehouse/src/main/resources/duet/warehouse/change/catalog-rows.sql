-- For each of the named relations: its place in the list, what a row describes, and a digest that is the same on both sites.
-- Releases differ in which plain names they quote.
select place::int, regexp_replace(what, '"([a-z_]+)"', '\1', 'g'), md5(concat(regexp_replace(fact, '"+(json\w*|merge_action|system_user)"+', '\1', 'g'), array(
    select distinct case found[1] when 'opno' then found[2]::oid::regoperator::text else found[2]::oid::regprocedure::text end
    from regexp_matches(tree, ':(opno|funcid) ([0-9]+)', 'g') found where found[2]::bigint >= 16384 order by 1)))
from unnest(?::text[]::regclass[]) with ordinality wanted (id, place), lateral (
    select 'the storage, owner or grants' as what,
        row(relkind, relpersistence, relreplident, relispopulated, pg_get_userbyid(relowner),
            -- What "all" means depends on the release.
            array(select case when item = (acldefault('r', relowner))[1] then 'all for the owner' else item::text end
                  from unnest(relacl) item order by 1),
            array(select unnest(reloptions) order by 1),
            (select array(select unnest(toast.reloptions) order by 1) from pg_class toast where toast.oid = c.reltoastrelid and toast.reloptions is not null),
            (select spcname from pg_tablespace where oid = reltablespace),
            array(select inhparent::regclass from pg_inherits where inhrelid = id order by inhseqno)
            ${with classic_storage , relstorage}
            ${with row_security , relrowsecurity, relforcerowsecurity}
            ${without classic_partitions , pg_get_expr(relpartbound, id)}
            ${without classic_storage , (select amname from pg_am where oid = relam)}
            ${with segments , (select row(policytype, array(select (select attname from pg_attribute where attrelid = id and attnum = key)
                                                       from unnest(distkey::int2[]) key))
                          from gp_distribution_policy where localoid = id)})::text as fact,
        null as tree
    from pg_class c where oid = id
    union all
    select 'column ' || quote_ident(attname),
        row(row_number() over (order by attnum), format_type(atttypid, atttypmod), attnotnull, attstorage, attinhcount,
            (select collname from pg_collation where oid = attcollation), array(select unnest(attacl)::text order by 1),
            case when atttypid >= 16384 then array(select enumlabel from pg_enum
                where enumtypid = any ((select array[t.oid, typelem, typbasetype] from pg_type t where t.oid = atttypid)::oid[]) order by enumsortorder) end
            ${with generated_columns , attgenerated,
            -- Only some releases repeat a partitioned table's in its partitions.
            case when not (select relispartition from pg_class where oid = id) then attidentity end})::text, null
    from pg_attribute where attrelid = id and attnum > 0 and not attisdropped and (select relkind from pg_class where oid = id) <> 'v'
    union all
    select 'the default or generation of ' || (select quote_ident(attname) from pg_attribute where attrelid = id and attnum = adnum),
        pg_get_expr(adbin, id), adbin::text
    from pg_attrdef where adrelid = id
    union all
    select 'constraint ' || quote_ident(conname), pg_get_constraintdef(oid), conbin::text
    from pg_constraint k where conrelid = id and (contype <> 'n' or connoinherit or not convalidated)
        ${without classic_partitions and id is distinct from (select conrelid from pg_constraint where oid = k.conparentid)}
    union all
    select 'index ' || indexrelid::regclass, pg_get_indexdef(indexrelid), concat(indexprs, indpred)
    from pg_index where indrelid = id and indisvalid
    union all
    select 'trigger ' || quote_ident(tgname), pg_get_triggerdef(oid) || tgenabled::text, tgqual::text
    from pg_trigger t where tgrelid = id and (not tgisinternal or ${is_clone } and tgconstrindid = 0) ${maintains_no_view }
    union all
    -- A query does not always print back as it was written.
    select 'rule ' || quote_ident(rulename), row(ev_type, ev_enabled, is_instead)::text, concat(ev_qual, ev_action)
    from pg_rewrite where ev_class = id
    ${with row_security union all
    select 'policy ' || quote_ident(polname),
        row(polcmd, polpermissive, polroles::regrole[], pg_get_expr(polqual, id), pg_get_expr(polwithcheck, id))::text,
        concat(polqual, polwithcheck)
    from pg_policy where polrelid = id}
    ${without classic_partitions union all
    select 'the partition key', pg_get_partkeydef(id), partexprs::text from pg_partitioned_table where partrelid = id}
    offset 0) facts
