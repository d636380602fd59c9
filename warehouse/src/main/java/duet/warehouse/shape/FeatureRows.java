package duet.warehouse.shape;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import duet.warehouse.Cells;
import duet.warehouse.Session;
import duet.warehouse.dialect.Capability;
import duet.warehouse.dialect.Phrase;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Reads, in one query, the named objects that hang on relations: constraints, indexes, triggers and the like. */
final class FeatureRows {
    // Each part gives: the relation, the object's name, whether it is inherited, what it links to, and its features.
    private static final String CONSTRAINTS = """
            select k.conrelid as relation, k.conname::text as name, %s as inherited, %s as target,
                array[case k.contype when 'c' then 'CHECK' else 'FOREIGN_KEY' end, %s || pg_get_constraintdef(k.oid),
                      'CONSTRAINT_COMMENT', %s] as features
            from pg_constraint k
            where k.conrelid = any (?::oid[]) and k.contype in ('c', 'f') and %s
            """;
    private static final String INDEXES = """
            select i.indrelid, x.relname::text, (select count(*) from pg_inherits where inhrelid = x.oid) > 0, null,
                coalesce((select array['KEY', pg_get_constraintdef(k.oid) || %1$s, 'CONSTRAINT_COMMENT', %2$s,
                                       'KEY_OPTIONS', case when k.contype <> 'x' then %3$s end]
                          from pg_constraint k
                          where k.conrelid = i.indrelid and k.conindid = x.oid and k.contype in ('p', 'u', 'x')),
                         array['INDEX', pg_get_indexdef(x.oid) || %1$s])
                || array['INDEX_COMMENT', %4$s,
                         'INDEX_TABLESPACE', (select quote_ident(spcname) from pg_tablespace where oid = x.reltablespace),
                         'INDEX_STATISTICS', (select string_agg('ALTER COLUMN ' || attnum::text || ' SET STATISTICS '
                                                                || attstattarget::text, ', ' order by attnum)
                                              from pg_attribute where attrelid = x.oid and attstattarget > 0),
                         'CLUSTER', case when i.indisclustered then '' end,
                         'REPLICA_IDENTITY', case when i.indisreplident then 'USING INDEX ' || quote_ident(x.relname) end]
            from pg_index i, lateral (select oid, relname, reloptions, reltablespace from pg_class
                                      where oid = i.indexrelid offset 0) x
            where i.indrelid = any (?::oid[]) and i.indisvalid and i.indisready
            """.formatted(
                    Operators.markOf("concat(i.indexprs, i.indpred)"),
                    Catalog.commentOn("pg_constraint", "k.oid", "0"),
                    Catalog.optionList("x.reloptions", " = "),
                    Catalog.commentOn("pg_class", "x.oid", "0"));
    private static final String STATE =
            "case %s when 'D' then 'DISABLE' when 'R' then 'ENABLE REPLICA' when 'A' then 'ENABLE ALWAYS' end";
    private static final String TRIGGERS = """
            select t.tgrelid, t.tgname::text, false, null,
                array['TRIGGER', case when not t.tgisinternal and not %1$s then pg_get_triggerdef(t.oid) || %4$s end,
                      'TRIGGER_STATE', %2$s, 'TRIGGER_COMMENT', %3$s]
            from pg_trigger t
            where t.tgrelid = any (?::oid[]) and (not t.tgisinternal or %1$s and t.tgconstrindid = 0) %5$s
            """;
    private static final String RULES = """
            select w.ev_class, w.rulename::text, false, null,
                array['RULE', rtrim(pg_get_ruledef(w.oid), ';') || %s, 'RULE_STATE', %s, 'RULE_COMMENT', %s]
            from pg_rewrite w
            where w.ev_class = any (?::oid[]) and w.rulename <> '_RETURN'
            """.formatted(
                    Operators.markOf("concat(w.ev_qual, w.ev_action)"),
                    STATE.formatted("w.ev_enabled"),
                    Catalog.commentOn("pg_rewrite", "w.oid", "0"));
    private static final String POLICIES = """
            select p.polrelid, p.polname::text, false, null,
                array['POLICY', case when p.polpermissive then '' else 'AS RESTRICTIVE ' end
                    || 'FOR ' || case p.polcmd when 'r' then 'SELECT' when 'a' then 'INSERT' when 'w' then 'UPDATE'
                                               when 'd' then 'DELETE' else 'ALL' end
                    || ' TO ' || (select string_agg(case r when 0 then 'PUBLIC' else quote_ident(pg_get_userbyid(r)) end,
                                                    ', ') from unnest(p.polroles) r)
                    || coalesce(' USING (' || pg_get_expr(p.polqual, p.polrelid) || ')', '')
                    || coalesce(' WITH CHECK (' || pg_get_expr(p.polwithcheck, p.polrelid) || ')', '') || %s,
                    'POLICY_COMMENT', %s]
            from pg_policy p
            where p.polrelid = any (?::oid[])
            """.formatted(
            Operators.markOf("concat(p.polqual, p.polwithcheck)"), Catalog.commentOn("pg_policy", "p.oid", "0"));
    // The name is SQL here, because statistics have a schema of their own.
    private static final String STATISTICS = """
            select s.stxrelid, q.name, false, null,
                array['STATISTICS', pg_get_statisticsobjdef(s.oid) || %s
                    || '; ALTER STATISTICS ' || q.name || ' OWNER TO ' || quote_ident(pg_get_userbyid(s.stxowner))
                    || coalesce('; ALTER STATISTICS ' || q.name || ' SET STATISTICS ' || nullif(%s, -1)::text, '')
                    || coalesce('; COMMENT ON STATISTICS ' || q.name || ' IS ' || quote_literal(%s), '')]
            from pg_statistic_ext s, concat(s.stxnamespace::regnamespace, '.', quote_ident(s.stxname)) q(name)
            where s.stxrelid = any (?::oid[])
            """;
    private static final String SEQUENCE_OWNERS = """
            select d.objid, '', false, %s,
                array['OWNED_BY', (select quote_ident(attname) from pg_attribute
                                   where attrelid = d.refobjid and attnum = d.refobjsubid)]
            from pg_depend d
            where d.classid = 'pg_class'::regclass and d.objid = any (?::oid[])
              and (d.refclassid = 'pg_class'::regclass and d.refobjsubid > 0) is true and d.deptype in ('a', 'i')
              and (select relkind from pg_class where oid = d.objid) = 'S'
            """.formatted(Catalog.nameOf("d.refobjid"));

    // It is for nobody else until a schema sync has brought its grants.
    private static final String FUNCTIONS =
            """
            select relation, id::regprocedure::text, false, null, (
                select array['FUNCTION', format('DO %%L', format('begin execute %%L; end', pg_get_functiondef(id))) || %s
                    || format('; ALTER FUNCTION %%s OWNER TO %%I', id::regprocedure, pg_get_userbyid(proowner))
                    || case when has_function_privilege('public', id, 'execute') then ''
                            else format('; REVOKE ALL ON FUNCTION %%s FROM PUBLIC', id::regprocedure) end]
                from pg_proc p where p.oid = id)
            from (select distinct relation, id from (
                    select c.oid as relation, unnest(
                        array(select objid from pg_depend where refclassid = 'pg_class'::regclass and refobjid = c.oid and (classid = 'pg_proc'::regclass) is true)
                        || array(select objid from pg_depend where refclassid = 'pg_type'::regclass and refobjid = c.reltype and (classid = 'pg_proc'::regclass) is true)) as id
                    from pg_class c where c.oid = any (?::oid[]) and c.relkind in ('r', 'p')) needing offset 0) functions
            where (select count(*) from pg_depend used
                   where used.refclassid = 'pg_proc'::regclass and used.refobjid = id and (
                       select count(*) from pg_depend own
                       where own.classid = used.classid and own.objid = used.objid and (own.refobjid = relation and own.deptype = 'a') is true) > 0) > 0
            """.formatted(Operators.markOf("concat(p.proargdefaults, row_to_json(p) ->> 'prosqlbody')"));

    // Any other access method is part of a table's structure.
    private static final String HEAP_PARTITIONS = """
            select oid, '', false, null, array['HEAP_PARTITIONS', '']
            from pg_class where oid = any (?::oid[]) and relkind = 'p' and relam = (select oid from pg_am where amname = 'heap')
            """;

    private FeatureRows() {}

    static void readLater(Session session, Map<Long, Draft> drafts) {
        List<String> parts = parts(session, drafts.values());
        session.forEachLater(
                String.join("union all\n", parts),
                row -> add(requireNonNull(drafts.get(row.getLong("relation"))), row),
                Collections.nCopies(parts.size(), Catalog.oids(drafts.keySet())).toArray());
    }

    /** Planning a part takes longer than running it, so one that can find nothing is left out. */
    private static List<String> parts(Session session, Collection<Draft> drafts) {
        List<String> parts = new ArrayList<>(List.of(CONSTRAINTS.formatted(
                session.sql(Phrase.IS_INHERITED),
                Catalog.nameOf("k.confrelid"),
                Operators.markOf("k.conbin"),
                Catalog.commentOn("pg_constraint", "k.oid", "0"),
                session.sql(Phrase.IS_NO_TWIN))));
        Map<String, String> optional = ImmutableMap.of(
                "indexes",
                INDEXES,
                "triggers",
                TRIGGERS.formatted(
                        session.sql(Phrase.IS_CLONE),
                        STATE.formatted("t.tgenabled"),
                        Catalog.commentOn("pg_trigger", "t.oid", "0"),
                        Operators.markOf("t.tgqual"),
                        session.sql(Phrase.MAINTAINS_NO_VIEW)),
                "rules",
                RULES,
                "functions",
                FUNCTIONS);
        parts.addAll(Maps.filterKeys(optional, kind -> drafts.stream().anyMatch(draft -> draft.mayHave.contains(kind)))
                .values());
        if (drafts.stream().anyMatch(draft -> draft.kind.isSequence())) {
            parts.add(SEQUENCE_OWNERS);
        }
        if (session.has(Capability.OPTIONAL_PARTITION_METHOD)
                && drafts.stream().anyMatch(draft -> draft.structure.partitionKey() != null)) {
            parts.add(HEAP_PARTITIONS);
        }
        if (session.has(Capability.ROW_SECURITY)) {
            parts.add(POLICIES);
        }
        if (session.has(Capability.EXTENDED_STATISTICS)) {
            parts.add(STATISTICS.formatted(
                    session.sql(Phrase.OF_STATISTICS_EXPRESSIONS, Operators.markOf("s.stxexprs")),
                    session.sql(Phrase.STATISTICS_TARGET),
                    Catalog.commentOn("pg_statistic_ext", "s.oid", "0")));
        }
        return parts;
    }

    private static void add(Draft draft, ResultSet row) throws SQLException {
        List<String> pairs = new ArrayList<>(Cells.texts(row, "features"));

        if (pairs.get(0).equals("INDEX")) {
            pairs.set(1, withoutNames(pairs.get(1)));
        }
        String name = row.getString("name");
        // Only the object itself is inherited or links; its comment and settings do not.
        draft.addFeatures(
                name,
                pairs.subList(0, 2),
                row.getBoolean("inherited"),
                Catalog.name(row, "target").orElse(null));
        draft.addFeatures(name, pairs.subList(2, pairs.size()), false, null);
    }

    /** An index that has merely been renamed keeps its definition. */
    private static String withoutNames(String statement) {
        String method = statement.substring(SqlText.before(statement, " USING ").length() + 1);
        return statement.startsWith("CREATE UNIQUE") ? "UNIQUE " + method : method;
    }
}
