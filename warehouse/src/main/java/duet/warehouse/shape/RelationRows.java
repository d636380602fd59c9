package duet.warehouse.shape;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.shape.Distribution;
import duet.model.shape.Placement;
import duet.model.shape.Relation;
import duet.model.shape.Structure;
import duet.warehouse.Cells;
import duet.warehouse.Session;
import duet.warehouse.dialect.Capability;
import duet.warehouse.dialect.Phrase;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads pg_class and the catalogs that have one row for a relation, and refuses what Duet cannot copy. */
final class RelationRows {
    private static final Set<String> RESERVED_SCHEMAS =
            Set.of("duet", "pg_catalog", "information_schema", "gp_toolkit");
    // IS TRUE keeps the planner off the wrong one of pg_depend's two indexes, which stale statistics make look good.
    private static final String QUERY = """
            select c.oid, %s as name, c.relkind, c.relnatts,
                   array[case when c.relhasindex then 'indexes' end, case when c.relhastriggers then 'triggers' end, case when c.relhasrules then 'rules' end,
                         (select 'functions'::text from pg_depend where refclassid = 'pg_class'::regclass and refobjid = c.oid and (classid = 'pg_proc'::regclass) is true limit 1),
                         (select 'functions'::text from pg_depend where refclassid = 'pg_type'::regclass and refobjid = c.reltype and (classid = 'pg_proc'::regclass) is true limit 1)] as may_have,
 c.relpersistence, pg_get_userbyid(c.relowner) as owner,
                c.relacl is not null as custom_privileges, %s as acl,
                case when c.reloftype <> 0 then format_type(c.reloftype, null) end as of_type,
                c.reloptions || array(select 'toast.' || unnest(t.reloptions) from pg_class t
                                      where t.oid = c.reltoastrelid) as options,
                (select spcname from pg_tablespace where oid = c.reltablespace) as tablespace,
                case when c.relkind in ('v', 'm') then %s
                     when c.relkind = 'f' then (
                         select 'SERVER ' || (select quote_ident(srvname) from pg_foreign_server where oid = f.ftserver)
                             || coalesce(' OPTIONS (' || %s || ')', '')
                         from pg_foreign_table f where f.ftrelid = c.oid)
                end as source,
                array(select unnest(%s) from (select inhparent from pg_inherits where inhrelid = c.oid
                                              order by inhseqno) i) as parents,
                array(select d.objid::text from pg_depend d
                      where d.refclassid = 'pg_class'::regclass and d.refobjid = c.oid
                        and (d.classid = 'pg_class'::regclass and d.refobjsubid > 0) is true and d.deptype in ('a', 'i')
                        and (select relkind from pg_class where oid = d.objid) = 'S'
                      order by (select relname from pg_class where oid = d.objid)) as sequences,
                c.relkind = 'S' and (select count(*) from pg_depend where classid = 'pg_class'::regclass
                                     and objid = c.oid and deptype = 'i') > 0 as is_identity,
                array['COMMENT', %s, 'SECURITY_LABELS', %s,
                      'EXTENSION', (select (select quote_ident(extname) from pg_extension where oid = d.refobjid)
                                    from pg_depend d
                                    where d.classid = 'pg_class'::regclass and d.objid = c.oid and d.deptype = 'e'),
                      'UNPOPULATED', case when not c.relispopulated then '' end,
                      'REPLICA_IDENTITY', case when c.relkind in ('r', 'p') then
                          case c.relreplident when 'f' then 'FULL' when 'n' then 'NOTHING' end end] as features,
                %s, %s as policy, %s as uncopied
            from pg_class c
            where c.oid = any (?::oid[])
            """;

    private RelationRows() {}

    static List<Draft> read(Session session, Collection<Long> oids) {
        String query = QUERY.formatted(
                Catalog.nameOf("c.oid"),
                Acl.flatten("c.relacl"),
                queryOf("c.oid"),
                Catalog.optionList("f.ftoptions", " "),
                Catalog.nameOf("i.inhparent"),
                Catalog.commentOn("pg_class", "c.oid", "0"),
                Catalog.labelsOn("c.oid", "0"),
                session.sql(
                        Phrase.STRUCTURE,
                        ExternalSource.FIELDS,
                        Operators.markOf("select partexprs from pg_partitioned_table where partrelid = c.oid"),
                        Catalog.nameOf("i.inhrelid")),
                session.sql(Phrase.DISTRIBUTION_POLICY),
                session.sql(Phrase.UNCOPIED_KIND));
        return session.list(query, row -> draft(session, row), Catalog.oids(oids));
    }

    /** SQL for a view's query. */
    static String queryOf(String oid) {
        return Operators.markOf("select ev_action from pg_rewrite where rulename = '_RETURN' and ev_class = " + oid)
                + " || rtrim(ltrim(pg_get_viewdef(" + oid + ")), ';')";
    }

    private static Draft draft(Session session, ResultSet row) throws SQLException {
        TableName name = Catalog.name(row, "name").orElseThrow();
        Relation.Kind kind = kind(name, row);
        List<TableName> parents = Lists.partition(Cells.texts(row, "parents"), 2).stream()
                .map(parts -> new TableName(parts.get(0), parts.get(1)))
                .toList();
        String bound = row.getString("bound");
        Structure structure = new Structure(
                row.getString("relpersistence").equals("u"),
                row.getString("of_type"),
                row.getString("access_method"),
                Cells.texts(row, "options"),
                row.getString("tablespace"),
                session.has(Capability.SEGMENTS) ? distribution(name, kind, Cells.texts(row, "policy")) : null,
                row.getString("partition_key"),
                bound == null ? null : parents.get(0),
                bound != null && session.has(Capability.CLASSIC_PARTITIONS)
                        ? ClassicPartitions.withoutStorage(bound)
                        : bound,
                source(kind, row));
        Draft draft = new Draft(
                row.getLong("oid"), name, kind, structure, row.getString("owner"), row.getBoolean("custom_privileges"));
        draft.mayHave.addAll(Cells.texts(row, "may_have"));
        draft.width = row.getInt("relnatts");
        if (bound == null) {
            draft.parents.addAll(parents);
        }
        draft.grants.addAll(Acl.grants(null, Cells.texts(row, "acl")));
        draft.addFeatures("", Cells.texts(row, "features"), false, null);
        draft.addFeatures("", Cells.texts(row, "security"), false, null);
        for (String member : Iterables.concat(Cells.texts(row, "partitions"), Cells.texts(row, "sequences"))) {
            draft.members.add(Long.valueOf(member));
        }
        return draft;
    }

    private static Relation.Kind kind(TableName name, ResultSet row) throws SQLException {
        if (RESERVED_SCHEMAS.contains(name.schema())
                || row.getString("relpersistence").equals("t")) {
            throw Problem.REFUSED.error(name, "temporary tables, catalogs and Duet's own tables are not copied");
        }
        if (row.getString("uncopied") != null) {
            throw Problem.REFUSED.error(name, "it is " + row.getString("uncopied") + ", which Duet does not copy");
        }
        if (row.getBoolean("has_oids")) {
            throw Problem.REFUSED.error(name, "the OIDs of its rows cannot be copied. Use SET WITHOUT OIDS.");
        }
        List<String> external = Cells.texts(row, "external");
        if (!external.isEmpty()) {
            return ExternalSource.of(external).kind();
        }
        String relkind = row.getString("relkind");
        return switch (relkind) {
            case "r", "p" -> Relation.Kind.TABLE;
            case "v" -> Relation.Kind.VIEW;
            case "m" -> Relation.Kind.MATERIALIZED_VIEW;
            case "f" -> Relation.Kind.FOREIGN_TABLE;
            case "S" -> row.getBoolean("is_identity") ? Relation.Kind.IDENTITY_SEQUENCE : Relation.Kind.SEQUENCE;
            default ->
                throw Problem.REFUSED.error(
                        name, "it is not a table, a view or a sequence (its relkind is '" + relkind + "')");
        };
    }

    private static @Nullable String source(Relation.Kind kind, ResultSet row) throws SQLException {
        if (kind.isExternal()) {
            return ExternalSource.of(Cells.texts(row, "external")).sql();
        }
        return row.getString(kind == Relation.Kind.TABLE ? "templates" : "source");
    }

    private static @Nullable Distribution distribution(TableName name, Relation.Kind kind, List<String> policy) {
        boolean needsOne = kind == Relation.Kind.TABLE || kind == Relation.Kind.MATERIALIZED_VIEW;
        // Since Greenplum 7 an external table is a foreign one, and only a writable one has a policy.
        boolean hasOne = !policy.isEmpty()
                && (kind == Relation.Kind.WRITABLE_EXTERNAL_TABLE || kind == Relation.Kind.FOREIGN_TABLE);
        if (!needsOne && !hasOne) {
            return null;
        }
        if (policy.isEmpty() || !Set.of("p", "r").contains(policy.get(0))) {
            throw Problem.REFUSED.error(name, "its distribution policy is none of hash, random and replicated");
        }
        int segments = Integer.parseInt(policy.get(1));
        boolean partial = Boolean.parseBoolean(policy.get(2));
        if (policy.get(0).equals("r")) {
            return new Distribution(Placement.REPLICATED, null, segments, partial);
        }
        int key = policy.get(3).indexOf('(');
        return key < 0
                ? new Distribution(Placement.RANDOM, null, segments, partial)
                : new Distribution(Placement.HASH, policy.get(3).substring(key), segments, partial);
    }
}
