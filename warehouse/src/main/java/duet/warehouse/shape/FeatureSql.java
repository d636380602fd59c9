package duet.warehouse.shape;

import static java.util.Objects.requireNonNull;

import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Feature;
import duet.model.shape.Relation;
import duet.warehouse.SearchPath;
import duet.warehouse.dialect.Capability;
import java.util.List;

/** The statements that add, remove and rename one relation's features. */
final class FeatureSql {
    private final Standby standby;
    private final Relation relation;
    private final String table;
    /** Spares inheritance children, which are shapes of their own. Partitions must follow their parent. */
    private final String alter;

    FeatureSql(Standby standby, Relation relation) {
        this.standby = standby;
        this.relation = relation;
        this.table = relation.name().sql();
        this.alter = "ALTER TABLE " + (relation.isPartitioned() ? "" : "ONLY ") + table + " ";
    }

    /** A check comes as NOT VALID, since the primary has tested the rows, and its functions may answer otherwise here. */
    String add(Feature feature) {
        String statement = addition(feature);
        SearchPath path = Operators.pathFor(statement);
        if (FeatureDiff.hasIndex(feature)) {
            path = path.then(SearchPath.forCode(standby.session(), relation.name(), List.of(feature.definition())));
        }
        String resolved = path.apply(statement);
        return switch (feature.kind()) {
            case TRIGGER -> besideGeneratedColumns(resolved);
            case COLUMN_STORAGE, COLUMN_STATISTICS, COLUMN_OPTIONS, DEFAULT, CHECK -> onItsOwn(resolved);
            default -> resolved;
        };
    }

    private String addition(Feature feature) {
        String name = Sql.identifier(feature.name());
        String column = alter + "ALTER COLUMN " + name;
        String definition = feature.definition();
        return switch (feature.kind()) {
            // The old value may lie outside the new limits. The primary's value is set last of all.
            case SEQUENCE_OPTIONS -> "ALTER SEQUENCE " + table + " " + definition + " RESTART";
            case COLUMN_STORAGE -> column + " SET STORAGE " + definition;
            case COLUMN_COMPRESSION -> column + " SET COMPRESSION " + definition;
            case COLUMN_STATISTICS -> column + " SET STATISTICS " + definition;
            case COLUMN_OPTIONS -> column + " SET (" + definition + ")";
            case DEFAULT -> column + " SET DEFAULT " + SqlText.faithful(definition);
            case NOT_NULL ->
                standby.has(Capability.NOT_NULL_CONSTRAINTS)
                        ? NotNulls.addition(relation, feature)
                        : isBound() ? setNotNull(feature, true) : column + " SET NOT NULL";
            case NOT_NULL_TRAIT -> "";
            case SECURITY_LABELS, COLUMN_SECURITY_LABELS ->
                standby.patch("insert into pg_seclabel select " + labelled(feature) + ", * from (values " + definition
                        + ") labels");
            case CHECK ->
                "ALTER TABLE " + table + " ADD CONSTRAINT " + name + " " + SqlText.faithful(definition)
                        + (FeatureDiff.isProven(feature) ? " NOT VALID" : "");
            case KEY, FOREIGN_KEY ->
                "ALTER TABLE " + table + " ADD CONSTRAINT " + name + " " + SqlText.faithful(definition);
            case INDEX -> createIndex(name, SqlText.faithful(definition));
            case KEY_OPTIONS -> alterIndex(feature) + "SET (" + definition + ")";
            case INDEX_TABLESPACE -> alterIndex(feature) + "SET TABLESPACE " + definition;
            case INDEX_STATISTICS -> alterIndex(feature) + definition;
            case CLUSTER -> alter + "CLUSTER ON " + name;
            case HEAP_PARTITIONS -> alter + "SET ACCESS METHOD heap";
            case REPLICA_IDENTITY -> alter + "REPLICA IDENTITY " + definition;
            // After a rename on the primary, the name may still be taken by the table that had it before.
            case STATISTICS -> remove(feature) + "; " + SqlText.faithful(definition);
            case FUNCTION -> definition;
            case TRIGGER, RULE -> SqlText.faithful(definition);
            case TRIGGER_STATE -> alter + definition + " TRIGGER " + name;
            case RULE_STATE -> alter + definition + " RULE " + name;
            case ROW_SECURITY -> alter + "ENABLE ROW LEVEL SECURITY";
            case FORCED_ROW_SECURITY -> alter + "FORCE ROW LEVEL SECURITY";
            case POLICY -> "CREATE POLICY " + name + " ON " + table + " " + SqlText.faithful(definition);
            case EXTENSION -> "ALTER EXTENSION " + definition + " ADD " + object();
            case UNPOPULATED -> "REFRESH MATERIALIZED VIEW " + table + " WITH NO DATA";
            case OWNED_BY ->
                "ALTER SEQUENCE " + table + " OWNED BY "
                        + requireNonNull(feature.target()).sql() + "." + definition;
            case COMMENT,
                    COLUMN_COMMENT,
                    INDEX_COMMENT,
                    CONSTRAINT_COMMENT,
                    TRIGGER_COMMENT,
                    RULE_COMMENT,
                    POLICY_COMMENT -> comment(feature, Sql.literal(definition));
        };
    }

    /** CASCADE is safe here because {@link Dependents} has seen what goes with it. */
    String remove(Feature feature) {
        String name = Sql.identifier(feature.name());
        String column = alter + "ALTER COLUMN " + name;
        return switch (feature.kind()) {
            case SEQUENCE_OPTIONS, FUNCTION, NOT_NULL_TRAIT, UNPOPULATED -> "";
            case EXTENSION -> "ALTER EXTENSION " + feature.definition() + " DROP " + object();
            case COLUMN_STORAGE -> resetStorage(feature, column);
            case COLUMN_COMPRESSION -> column + " SET COMPRESSION DEFAULT";
            case COLUMN_STATISTICS -> column + " SET STATISTICS -1";
            case COLUMN_OPTIONS -> column + " RESET (" + withoutValues(feature.definition()) + ")";
            case DEFAULT -> onItsOwn(column + " DROP DEFAULT");
            case NOT_NULL ->
                isBound()
                        ? setNotNull(feature, false)
                        : NotNulls.reclaim(standby, relation, feature) + column + " DROP NOT NULL";
            case SECURITY_LABELS, COLUMN_SECURITY_LABELS ->
                standby.patch(
                        "delete from pg_seclabel where (objoid, classoid, objsubid) = (" + labelled(feature) + ")");
            case CHECK, KEY, FOREIGN_KEY ->
                reclaim(feature)
                        + detach(feature)
                        + onItsOwn("ALTER TABLE " + table + " DROP CONSTRAINT IF EXISTS " + name + " CASCADE");
            case INDEX ->
                detach(feature) + "DROP INDEX IF EXISTS "
                        + indexName(relation, feature).sql() + " CASCADE";
            case KEY_OPTIONS -> alterIndex(feature) + "RESET (" + withoutValues(feature.definition()) + ")";
            case INDEX_TABLESPACE -> alterIndex(feature) + "SET TABLESPACE " + standby.defaultTablespace();
            case INDEX_STATISTICS ->
                alterIndex(feature) + feature.definition().replaceAll("STATISTICS \\d+", "STATISTICS -1");
            case CLUSTER -> alter + "SET WITHOUT CLUSTER";
            case HEAP_PARTITIONS -> alter + "SET ACCESS METHOD DEFAULT";
            case REPLICA_IDENTITY -> alter + "REPLICA IDENTITY DEFAULT";
            case STATISTICS -> "DROP STATISTICS IF EXISTS " + feature.name();
            case TRIGGER, RULE, POLICY -> "DROP " + feature.kind() + " IF EXISTS " + name + " ON " + table;
            case TRIGGER_STATE -> alter + "ENABLE TRIGGER " + name;
            case RULE_STATE -> alter + "ENABLE RULE " + name;
            case ROW_SECURITY -> alter + "DISABLE ROW LEVEL SECURITY";
            case FORCED_ROW_SECURITY -> alter + "NO FORCE ROW LEVEL SECURITY";
            case OWNED_BY -> "ALTER SEQUENCE " + table + " OWNED BY NONE";
            case COMMENT,
                    COLUMN_COMMENT,
                    INDEX_COMMENT,
                    CONSTRAINT_COMMENT,
                    TRIGGER_COMMENT,
                    RULE_COMMENT,
                    POLICY_COMMENT -> comment(feature, "NULL");
        };
    }

    /** Whether a feature that came with its parent's can be removed all the same. */
    boolean canDetach(Feature feature) {
        return isBound() && relation.isPartition() && FeatureDiff.hasIndex(feature);
    }

    /**
     * Greenplum 6 refuses to alter a partition or an external table alone, though an exchange of partitions leaves either
     * with defaults and checks of its own. For one statement the catalog calls it an ordinary table.
     */
    String onItsOwn(String statement) {
        String script = statement;
        String oid = Catalog.oidOf(relation.name());
        if (isBound() && relation.isPartition()) {
            String rule = "update pg_partition_rule set parchildrelid = %s where parchildrelid = %s";
            script = String.join(
                    ";\n",
                    standby.patchCoordinator(rule.formatted(1, oid)),
                    script,
                    standby.patchCoordinator(rule.formatted(oid, 1)));
        }
        if (isBound() && relation.kind().isExternal()) {
            String storage = "update pg_class set relstorage = '%s' where oid = %s";
            script = String.join(
                    ";\n",
                    standby.patch(storage.formatted("h", oid)),
                    script,
                    standby.patch(storage.formatted("x", oid)));
        }
        return script;
    }

    /** Renaming a key's index renames the key. */
    String rename(Feature feature, String name) {
        if (feature.kind() == Feature.Kind.CHECK) {
            return standby.patch("update pg_constraint set conname = " + Sql.literal(name) + " where conrelid = "
                    + Catalog.oidOf(relation.name()) + " and conname = " + Sql.literal(feature.name()) + "; "
                    + CreateSql.touch(relation.name()));
        }
        return feature.kind() == Feature.Kind.FOREIGN_KEY
                ? alter + "RENAME CONSTRAINT " + Sql.identifier(feature.name()) + " TO " + Sql.identifier(name)
                : alterIndex(feature) + "RENAME TO " + Sql.identifier(name);
    }

    static TableName indexName(Relation relation, Feature feature) {
        return new TableName(relation.name().schema(), feature.name());
    }

    /** Greenplum 6 makes the root's checks a new partition's own, which would then outlive them. */
    private String reclaim(Feature constraint) {
        if (!standby.has(Capability.CLASSIC_PARTITIONS)
                || !relation.isPartitioned()
                || constraint.kind() != Feature.Kind.CHECK) {
            return "";
        }
        return standby.patch(
                        "update pg_constraint set conislocal = false where conname = " + Sql.literal(constraint.name())
                                + " and coninhcount > 0 and conrelid = any (" + Catalog.treeOf(relation) + ")")
                + ";";
    }

    /** A Greenplum 6 root may have an index that some of its partitions lack, and no statement drops only theirs. */
    private String detach(Feature feature) {
        if (!feature.inherited() || !canDetach(feature)) {
            return "";
        }
        return standby.patch("""
                delete from pg_inherits where inhrelid = %1$s;
                delete from pg_depend where deptype = 'I' and objid in (select %1$s::oid union select oid from pg_constraint where conindid = %1$s);
                update pg_constraint set conislocal = true, coninhcount = 0 where conindid = %1$s""".formatted(Catalog.oidOf(indexName(relation, feature)))) + ";";
    }

    /** The server lets a table gain a generated column beside a trigger that tests the whole new row, but not the reverse. */
    private String besideGeneratedColumns(String trigger) {
        List<String> generated = relation.columns().stream()
                .filter(column -> String.valueOf(column.generation()).endsWith(" STORED"))
                .map(column -> Sql.literal(column.name()))
                .toList();
        if (generated.isEmpty() || !trigger.contains("new.*")) {
            return trigger;
        }
        String columns = " where attname in (" + String.join(", ", generated) + ") and attrelid = any ("
                + Catalog.treeOf(relation) + ")";
        return String.join(
                ";\n",
                standby.patch("update pg_attribute set attgenerated = ''" + columns),
                trigger,
                standby.patch("update pg_attribute set attgenerated = 's'" + columns));
    }

    private boolean isBound() {
        return standby.has(Capability.CLASSIC_PARTITIONS)
                && (relation.isPartition() || relation.kind().isExternal());
    }

    private String setNotNull(Feature feature, boolean notNull) {
        return standby.patch("update pg_attribute set attnotnull = " + notNull + " where attrelid = "
                + Catalog.oidOf(relation.name()) + " and attname = " + Sql.literal(feature.name()));
    }

    /** The key in pg_seclabel. SECURITY LABEL would ask the label's provider, which a standby need not have loaded. */
    private String labelled(Feature labels) {
        String oid = Catalog.oidOf(relation.name()) + "::oid";
        return oid + ", 'pg_class'::regclass::oid, coalesce((select attnum from pg_attribute where attrelid = " + oid
                + " and attname = " + Sql.literal(labels.name()) + "), 0)";
    }

    private String object() {
        return (relation.kind().isExternal() ? "TABLE" : CreateSql.keyword(relation.kind())) + " " + table;
    }

    private String alterIndex(Feature feature) {
        return "ALTER INDEX " + indexName(relation, feature).sql() + " ";
    }

    private String createIndex(String name, String definition) {
        String unique = definition.startsWith("UNIQUE ") ? "UNIQUE " : "";
        return "CREATE " + unique + "INDEX " + name + " ON " + table + " " + definition.substring(unique.length());
    }

    /** There is no SET STORAGE DEFAULT before PostgreSQL 16. */
    private String resetStorage(Feature feature, String column) {
        String query = "select " + ColumnRows.storageWord("typstorage") + " from pg_attribute, pg_type t"
                + " where attrelid = ?::regclass and attname = ?::name and t.oid = atttypid";
        return column + " SET STORAGE " + standby.session().one(query, row -> row.getString(1), table, feature.name());
    }

    private String comment(Feature feature, String text) {
        String name = Sql.identifier(feature.name());
        String subject = switch (feature.kind()) {
            case COMMENT -> object();
            case COLUMN_COMMENT -> "COLUMN " + table + "." + name;
            case INDEX_COMMENT -> "INDEX " + indexName(relation, feature).sql();
            default -> feature.kind().name().replace("_COMMENT", " ") + name + " ON " + table;
        };
        return "COMMENT ON " + subject + " IS " + text;
    }

    private static String withoutValues(String options) {
        return options.replaceAll(" = '[^']*'", "");
    }
}
