-- One line for each catalog row of each user table and leaf, under the name of its root. OIDs are spelled as names.
-- [[...]] is for Greenplum only, and {{...}} for PostgreSQL only.
with t as (
    select c.oid as id, c.*, n.nspname,
        coalesce({{pg_partition_root(c.oid)}} [[(select min(p.parrelid::bigint)::regclass from pg_partition p, pg_partition_rule r
                                                 where r.paroid = p.oid and r.parchildrelid = c.oid)]], c.oid::regclass)::text as root
    from pg_class c join pg_namespace n on n.oid = relnamespace
    where relkind in ('r', 'p', 'm', 'f', 'v') and relpersistence <> 't' and nspname !~ '^(pg_.*|duet|information_schema|gp_toolkit)$'
), trees (id, what, tree) as (
    select adrelid, 'default of ' || attname, adbin::text from pg_attrdef join pg_attribute on (attrelid, attnum) = (adrelid, adnum)
    union all select conrelid, 'check ' || conname, conbin::text from pg_constraint
    union all select indrelid, 'index ' || indexrelid::regclass, concat(indexprs, indpred) from pg_index where indisvalid
    union all select tgrelid, 'trigger ' || tgname, tgqual::text from pg_trigger
    union all select ev_class, 'rule ' || rulename, concat(ev_qual, ev_action) from pg_rewrite where ev_class >= 16384
    {{union all select polrelid, 'policy ' || polname, concat(polqual, polwithcheck) from pg_policy
      union all select partrelid, 'partition key', partexprs::text from pg_partitioned_table
      union all select stxrelid, 'statistics ' || stxname, row_to_json(x) ->> 'stxexprs' from pg_statistic_ext x}}
), lines (id, line) as (
    select id, concat_ws(' ', relkind, relpersistence, relispopulated, relreplident, reloftype::regtype, pg_get_userbyid(relowner),
            array(select unnest(relacl)::text order by 1), array(select unnest(reloptions) order by 1),
            (select reloptions from pg_class toast where toast.oid = t.reltoastrelid), obj_description(id, 'pg_class'),
            (select spcname from pg_tablespace s where s.oid = reltablespace),
            array(select inhparent::regclass from pg_inherits where inhrelid = id order by inhseqno),
            {{relrowsecurity, relforcerowsecurity, pg_get_expr(relpartbound, id), pg_get_partkeydef(id), (select amname from pg_am m where m.oid = relam)}}
            [[relstorage, relchecks, case when relstorage in ('h', 'a', 'c') then pg_get_table_distributedby(id) end,
              (select concat_ws(' ', parname, parisdefault, pg_get_expr(parrangestart, id), parrangestartincl,
                                pg_get_expr(parrangeend, id), parrangeendincl, pg_get_expr(parlistvalues, id))
               from pg_partition_rule where parchildrelid = id)]])
    from t
    union all
    select id, concat_ws(' ', 'column', rank() over (partition by id order by attnum), attname, format_type(atttypid, atttypmod), attnotnull,
            attstorage, nullif(attstattarget, -1), attinhcount, (select collname from pg_collation l where l.oid = attcollation),
            array(select unnest(attacl)::text order by 1), col_description(id, attnum), attfdwoptions,
            (select pg_get_expr(adbin, id) from pg_attrdef where (adrelid, adnum) = (id, attnum)),
            {{attgenerated, case when not relispartition then attidentity end, nullif(row_to_json(a) ->> 'attcompression', '')}}
            [[(select attoptions from pg_attribute_encoding e where (e.attrelid, e.attnum) = (id, a.attnum))]])
    from t join pg_attribute a on attrelid = id where attnum > 0 and not attisdropped and relkind <> 'v'
    union all
    select conrelid, concat_ws(' ', 'constraint', conname, convalidated, pg_get_constraintdef(k.oid), obj_description(k.oid, 'pg_constraint'),
            case when contype = 'n' then concat_ws(' ', 'local', conislocal, 'parents', coninhcount) end)
    from pg_constraint k where contype <> 't' {{and not exists (select from pg_constraint p where (p.oid, p.conrelid) = (k.conparentid, k.conrelid))}}
    union all
    select indrelid, concat_ws(' ', pg_get_indexdef(indexrelid), indisclustered, indisreplident) from pg_index where indisvalid
    union all
    select tgrelid, concat_ws(' ', pg_get_triggerdef(oid), tgenabled) from pg_trigger where not tgisinternal or tgconstraint = 0
    union all
    select ev_class, concat_ws(' ', pg_get_ruledef(oid), ev_enabled) from pg_rewrite where rulename <> '_RETURN' and ev_class >= 16384
    union all
    select objoid, concat_ws(' ', 'label', provider, label, (select attname from pg_attribute where (attrelid, attnum) = (objoid, objsubid)))
    from pg_seclabel where classoid = 'pg_class'::regclass
    {{union all
      select polrelid, concat_ws(' ', 'policy', polname, polcmd, polpermissive, polroles::regrole[], pg_get_expr(polqual, polrelid),
              pg_get_expr(polwithcheck, polrelid)) from pg_policy}}
    union all
    select distinct id, what || ' uses ' || case m[1] when 'opno' then m[2]::oid::regoperator::text else m[2]::oid::regprocedure::text end
    from trees, regexp_matches(tree, ':(opno|funcid) (\d+)', 'g') m where m[2]::bigint >= 16384
)
select nspname, root, id::regclass || ': ' || line from t join lines using (id) order by 3
