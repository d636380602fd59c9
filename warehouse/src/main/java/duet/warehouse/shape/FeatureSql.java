package duet.warehouse.shape;

import static java.util.Objects.requireNonNull;

import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Feature;
import duet.model.shape.Relation;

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

    String add(Feature feature) {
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
            case NOT_NULL -> column + " SET NOT NULL";
            case CHECK, KEY, FOREIGN_KEY ->
                "ALTER TABLE " + table + " ADD CONSTRAINT " + name + " " + SqlText.faithful(definition);
            case INDEX -> createIndex(name, SqlText.faithful(definition));
            case KEY_OPTIONS -> alterIndex(feature) + "SET (" + definition + ")";
            case INDEX_TABLESPACE -> alterIndex(feature) + "SET TABLESPACE " + definition;
            case INDEX_STATISTICS -> alterIndex(feature) + definition;
            case CLUSTER -> alter + "CLUSTER ON " + name;
            case REPLICA_IDENTITY -> alter + "REPLICA IDENTITY " + definition;
            // After a rename on the primary, the name may still be taken by the table that had it before.
            case STATISTICS -> remove(feature) + "; " + SqlText.faithful(definition);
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
            case SEQUENCE_OPTIONS, UNPOPULATED -> "";
            case EXTENSION -> "ALTER EXTENSION " + feature.definition() + " DROP " + object();
            case COLUMN_STORAGE -> resetStorage(feature, column);
            case COLUMN_COMPRESSION -> column + " SET COMPRESSION DEFAULT";
            case COLUMN_STATISTICS -> column + " SET STATISTICS -1";
            case COLUMN_OPTIONS -> column + " RESET (" + withoutValues(feature.definition()) + ")";
            case DEFAULT -> followsRoot() ? "" : column + " DROP DEFAULT";
            case NOT_NULL -> followsRoot() ? "" : column + " DROP NOT NULL";
            case CHECK, KEY, FOREIGN_KEY ->
                reclaim(feature) + "ALTER TABLE " + table + " DROP CONSTRAINT IF EXISTS " + name + " CASCADE";
            case INDEX -> "DROP INDEX IF EXISTS " + indexName(relation, feature).sql() + " CASCADE";
            case KEY_OPTIONS -> alterIndex(feature) + "RESET (" + withoutValues(feature.definition()) + ")";
            case INDEX_TABLESPACE -> alterIndex(feature) + "SET TABLESPACE " + standby.defaultTablespace();
            case INDEX_STATISTICS ->
                alterIndex(feature) + feature.definition().replaceAll("STATISTICS \\d+", "STATISTICS -1");
            case CLUSTER -> alter + "SET WITHOUT CLUSTER";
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

    String validate(Feature check) {
        return "ALTER TABLE " + table + " VALIDATE CONSTRAINT " + Sql.identifier(check.name());
    }

    /** Renaming a key's index renames the key. */
    String rename(Feature feature, String name) {
        return feature.kind() == Feature.Kind.FOREIGN_KEY
                ? alter + "RENAME CONSTRAINT " + Sql.identifier(feature.name()) + " TO " + Sql.identifier(name)
                : alterIndex(feature) + "RENAME TO " + Sql.identifier(name);
    }

    static TableName indexName(Relation relation, Feature feature) {
        return new TableName(relation.name().schema(), feature.name());
    }

    /** Greenplum 6 makes the root's checks a new partition's own, which would then outlive them. */
    private String reclaim(Feature constraint) {
        if (!standby.isClassic() || !relation.isPartitioned() || constraint.kind() != Feature.Kind.CHECK) {
            return "";
        }
        return standby.patch("""
        update pg_constraint set conislocal = false where conname = %s and coninhcount > 0 and conrelid in (
            with recursive tree(id) as (select %s::oid union all select inhrelid from pg_inherits, tree where inhparent = id)
            select id from tree)""".formatted(Sql.literal(constraint.name()), Catalog.oidOf(relation.name()))) + ";";
    }

    /** Greenplum 6 changes a partition's defaults and NOT NULLs only through its root. */
    private boolean followsRoot() {
        return standby.isClassic() && relation.isPartition();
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
