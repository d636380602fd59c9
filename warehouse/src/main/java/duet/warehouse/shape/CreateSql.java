package duet.warehouse.shape;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Column;
import duet.model.shape.Distribution;
import duet.model.shape.Feature;
import duet.model.shape.Relation;
import duet.model.shape.Structure;
import duet.warehouse.SearchPath;
import duet.warehouse.dialect.Capability;
import duet.warehouse.dialect.Phrase;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements that create a relation, empty and without the features that are better added after its rows. */
final class CreateSql {
    /** Some releases of Cloudberry pass over a foreign table's DISTRIBUTED clause. */
    private static final String CHECK_POLICY = """
            begin if not exists (select from gp_distribution_policy where localoid = %s) then
                raise feature_not_supported using message = 'this server cannot create a writable external table with its distribution policy as a foreign table';
            end if; end""";

    private static final String TOAST = "toast.";

    private final Standby standby;

    CreateSql(Standby standby) {
        this.standby = standby;
    }

    /** What DROP and COMMENT call a relation. */
    static String keyword(Relation.Kind kind) {
        return switch (kind) {
            case TABLE -> "TABLE";
            case VIEW -> "VIEW";
            case MATERIALIZED_VIEW -> "MATERIALIZED VIEW";
            case FOREIGN_TABLE -> "FOREIGN TABLE";
            case EXTERNAL_TABLE, WRITABLE_EXTERNAL_TABLE -> "EXTERNAL TABLE";
            case SEQUENCE, IDENTITY_SEQUENCE -> "SEQUENCE";
            case LARGE_OBJECTS -> "LARGE OBJECT";
        };
    }

    /** Creates any relation but a Greenplum 6 root or partition, and attaches it if it is a partition. */
    List<String> statements(Relation relation) {
        List<String> statements = new ArrayList<>(
                isUnplanned(relation)
                        ? unplanned(relation)
                        : List.of(resolving(relation, create(relation, relation.name()))));
        statements.addAll(beforeRows(relation));
        Structure structure = relation.structure();
        if (relation.kind() == Relation.Kind.FOREIGN_TABLE && structure.distribution() != null) {
            statements.add("do " + Sql.literal(CHECK_POLICY.formatted(Catalog.oidOf(relation.name()))));
        }
        if (structure.partitionOf() != null) {
            statements.add("ALTER TABLE " + structure.partitionOf().sql() + " ATTACH PARTITION "
                    + relation.name().sql() + " " + structure.bound());
        }
        return statements;
    }

    /** The server plans generated columns and partition keys, which reads the bodies of their functions. */
    private String resolving(Relation relation, String create) {
        List<String> planned = Stream.concat(
                        relation.columns().stream().map(Column::generation),
                        Stream.of(relation.structure().partitionKey()))
                .filter(Objects::nonNull)
                .toList();
        return Operators.pathFor(create)
                .then(SearchPath.forCode(standby.session(), relation.name(), planned))
                .apply(create);
    }

    String create(Relation relation, TableName name) {
        Structure structure = relation.structure();
        String unlogged = structure.unlogged() ? "UNLOGGED " : "";
        String source = requireNonNullElse(structure.source(), "");
        return switch (relation.kind()) {
            case TABLE ->
                "CREATE " + unlogged + "TABLE " + name.sql() + elements(relation)
                        + standby.session().sql(Phrase.PARTITION_BY, clause(" PARTITION BY ", structure.partitionKey()))
                        + storage(structure) + distribution(relation);
            case VIEW -> "CREATE VIEW " + name.sql() + storage(structure) + " AS " + SqlText.faithful(source);
            case MATERIALIZED_VIEW ->
                "CREATE MATERIALIZED VIEW " + name.sql() + storage(structure) + " AS " + SqlText.faithful(source)
                        + " WITH NO DATA" + distribution(relation);
            case FOREIGN_TABLE ->
                "CREATE FOREIGN TABLE " + name.sql() + elements(relation) + " " + source + distribution(relation);
            case EXTERNAL_TABLE, WRITABLE_EXTERNAL_TABLE -> external(relation, name, source);
            case SEQUENCE -> "CREATE " + unlogged + "SEQUENCE " + name.sql();
            // Its column creates the one, and their rows the others.
            case IDENTITY_SEQUENCE, LARGE_OBJECTS -> "";
        };
    }

    /**
     * Greenplum 6 plans a materialized view's query even for no data, which runs its functions. So its query is only tried
     * as a plain view's, and it is created from one that just has its columns.
     */
    private List<String> unplanned(Relation view) {
        return List.of(
                Operators.resolving("CREATE TEMP VIEW duet_trial AS " + query(view)),
                "DROP VIEW pg_temp.duet_trial",
                "CREATE MATERIALIZED VIEW " + view.name().sql() + storage(view.structure()) + " AS SELECT "
                        + view.columns().stream()
                                .map(column -> "NULL::" + column.type() + " AS " + Sql.identifier(column.name()))
                                .collect(joining(", "))
                        + " WITH NO DATA" + distribution(view));
    }

    /** Gives an unplanned view its own query. It comes after the rows, since it holds up other loads until the commit. */
    List<String> afterRows(Relation view) {
        if (!isUnplanned(view)) {
            return List.of();
        }
        String kind = "update pg_class set relkind = '%s' where oid = %s";
        return List.of(
                standby.patch(kind.formatted("v", Catalog.oidOf(view.name()))),
                Operators.resolving("CREATE OR REPLACE RULE \"_RETURN\" AS ON SELECT TO "
                        + view.name().sql() + " DO INSTEAD " + query(view)),
                standby.patch(kind.formatted("m", Catalog.oidOf(view.name()))));
    }

    private boolean isUnplanned(Relation relation) {
        return standby.has(Capability.PLANS_EMPTY_MATERIALIZED_VIEWS)
                && relation.kind() == Relation.Kind.MATERIALIZED_VIEW;
    }

    private static String query(Relation view) {
        return SqlText.faithful(requireNonNull(view.structure().source()));
    }

    /** What decides how and where rows are stored, but has no clause in CREATE. */
    List<String> beforeRows(Relation relation) {
        List<String> statements = new ArrayList<>(narrow(relation, relation.name()));
        List<String> ofToast = relation.structure().options().stream()
                .filter(option -> option.startsWith(TOAST))
                .toList();
        if (!ofToast.isEmpty()) {
            // Greenplum 6 does not take these in CREATE.
            statements.add(new FeatureSql(standby, relation)
                    .onItsOwn("ALTER TABLE ONLY " + relation.name().sql() + " SET (" + options(ofToast) + ")"));
        }
        for (Feature feature : relation.features()) {
            if (feature.kind() == Feature.Kind.COLUMN_STORAGE || feature.kind() == Feature.Kind.COLUMN_COMPRESSION) {
                statements.add(new FeatureSql(standby, relation).add(feature));
            }
        }
        return statements;
    }

    /** Confines a table that is still empty to as many segments as the relation is to span. */
    List<String> narrow(Relation relation, TableName table) {
        Distribution distribution = standby.distributionFor(relation);
        if (distribution == null || !distribution.partial()) {
            return List.of();
        }
        return List.of(standby.patch("update gp_distribution_policy set numsegments = " + distribution.segments()
                + " where localoid = " + Catalog.oidOf(table) + "; " + touch(table)));
    }

    /** Makes the session notice a direct change to a catalog that describes this relation. */
    static String touch(TableName relation) {
        return "update pg_class set relname = relname where oid = " + Catalog.oidOf(relation);
    }

    String distribution(Relation relation) {
        Distribution distribution = standby.distributionFor(relation);
        if (distribution == null) {
            return "";
        }
        return switch (distribution.placement()) {
            case HASH -> " DISTRIBUTED BY " + distribution.key();
            case RANDOM -> " DISTRIBUTED RANDOMLY";
            case REPLICATED -> " DISTRIBUTED REPLICATED";
            case LOCAL -> "";
        };
    }

    /** Without those of its TOAST table. */
    static List<String> ownOptions(Structure structure) {
        return structure.options().stream()
                .filter(option -> !option.startsWith(TOAST))
                .toList();
    }

    /** Storage parameters as a WITH clause lists them. */
    static String options(List<String> options) {
        return options.stream()
                .map(option -> option.split("=", 2))
                .map(parts -> parts[0] + " = " + Sql.literal(parts[1]))
                .collect(joining(", "));
    }

    private String external(Relation relation, TableName name, String source) {
        return "CREATE " + (relation.kind() == Relation.Kind.WRITABLE_EXTERNAL_TABLE ? "WRITABLE " : "")
                + "EXTERNAL " + (ExternalSource.isWeb(source) ? "WEB " : "") + "TABLE " + name.sql()
                + relation.columns().stream()
                        .map(column -> Sql.identifier(column.name()) + " " + column.type())
                        .collect(joining(", ", " (", ") "))
                + source + distribution(relation);
    }

    private String storage(Structure structure) {
        String method = structure.accessMethod();
        return (method == null ? "" : standby.session().sql(Phrase.USING_ACCESS_METHOD, Sql.identifier(method)))
                + (ownOptions(structure).isEmpty() ? "" : " WITH (" + options(ownOptions(structure)) + ")")
                + (structure.tablespace() == null ? "" : " TABLESPACE " + Sql.identifier(structure.tablespace()));
    }

    /**
     * Checks come now, since a partition cannot be attached without its parent's. Greenplum 6's CREATE would not tell the
     * segments that one is NO INHERIT.
     */
    private static String elements(Relation relation) {
        String type = relation.structure().ofType();
        List<String> elements = new ArrayList<>();
        // Its checks and defaults may need a function that needs the table.
        boolean bare = relation.features().stream().anyMatch(feature -> feature.kind() == Feature.Kind.FUNCTION);
        relation.columns()
                .forEach(column ->
                        elements.add(column(relation, bare && !relation.isPartitioned() ? column.skeleton() : column)));
        for (Feature feature : relation.features()) {
            if (feature.kind() == Feature.Kind.CHECK
                    && !FeatureDiff.hindersLoad(feature)
                    && !bare
                    && !feature.definition().endsWith(" NO INHERIT")) {
                elements.add(
                        "CONSTRAINT " + Sql.identifier(feature.name()) + " " + SqlText.faithful(feature.definition()));
            }
        }
        return clause(" OF ", type)
                + (type != null && elements.isEmpty() ? "" : " (" + String.join(", ", elements) + ")");
    }

    static String column(Relation relation, Column column) {
        String name = Sql.identifier(column.name());
        String constraints = clause(" DEFAULT ", column.defaultValue())
                + clause(" ", column.generation())
                + (column.notNull() ? " NOT NULL" : "");
        if (relation.structure().ofType() != null) {
            return name + " WITH OPTIONS" + constraints;
        }
        if (relation.kind() == Relation.Kind.FOREIGN_TABLE) {
            String type = SqlText.before(column.type(), " COLLATE ");
            return name + " " + type + clause(" ", column.options())
                    + column.type().substring(type.length()) + constraints;
        }
        return name + " " + column.type() + constraints + clause(" ", column.options());
    }

    private static String clause(String keyword, @Nullable String sql) {
        return sql == null ? "" : keyword + SqlText.faithful(sql);
    }
}
