package duet.warehouse.shape;

import com.google.common.collect.Lists;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.warehouse.Located;
import duet.warehouse.Session;
import duet.warehouse.dialect.Capability;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Moves a standby's table, with its rows: to a new name, or out of everybody's reach. */
public final class Relocation {
    private static final String LINKS = """
            select format('ALTER TABLE %%s DROP CONSTRAINT IF EXISTS %%I', conrelid::regclass, conname) from pg_constraint k
            where contype = 'f' and (conrelid = any (%1$s) or confrelid = any (%1$s)) and coninhcount = 0
            union all
            select format('ALTER TABLE %%s NO INHERIT %%s', inhrelid::regclass, inhparent::regclass) from pg_inherits
            where (inhrelid = any (%1$s)) <> (inhparent = any (%1$s))""";

    private final Standby standby;
    private final Shape table;

    /** Locks the table. Call it in a transaction. */
    public Relocation(Session session, TableName name) {
        standby = Standby.of(session);
        Located.lock(session, Located.find(session, List.of(name)), "access exclusive mode");
        table = Optional.ofNullable(
                        ShapeReader.readLocal(session, List.of(name)).get(name))
                .orElseThrow(() -> Problem.BUSY.error(name, "it was dropped or renamed meanwhile"));
    }

    /** The table and its partitions, as they were called before any move. */
    public List<TableName> relations() {
        return Lists.transform(table.relations(), Relation::name);
    }

    /** Partitions move to the new schema as well if they have {@code onPrimary}. */
    public void rename(TableName name, Predicate<TableName> onPrimary) {
        TableName now = table.name();
        List<String> statements = new ArrayList<>();
        if (!now.schema().equals(name.schema())) {
            partitions()
                    .filter(partition -> onPrimary.test(new TableName(name.schema(), partition.name())))
                    .forEach(partition -> statements.add(move(partition, name.schema())));
            statements.add(move(now, name.schema()));
        }
        if (!now.name().equals(name.name())) {
            statements.add(rename(new TableName(name.schema(), now.name()), name.name()));
        }
        standby.session().execute(String.join(";\n", statements));
    }

    /** Returns the schema that holds it. It keeps its owner, since its functions would otherwise run as a superuser's. */
    public String putAway() {
        Session session = standby.session();
        String schema =
                "duet_dropped_" + session.one("select " + Catalog.oidOf(table.name()) + "::oid", row -> row.getLong(1));
        List<String> statements =
                new ArrayList<>(session.list(LINKS.formatted(Catalog.treeOf(table.root())), row -> row.getString(1)));
        for (Relation relation : table.relations()) {
            statements.add("REVOKE ALL ON " + relation.name().sql() + " FROM PUBLIC, "
                    + Sql.identifiers(Privileges.roles(relation).distinct().toList()) + " CASCADE");
        }
        statements.add("CREATE SCHEMA " + schema);
        if (standby.has(Capability.DEFAULT_SCHEMA_PRIVILEGES)) {
            // Default privileges may have opened it.
            statements.add(standby.patch("update pg_namespace set nspacl = null where nspname = '" + schema + "'"));
        }
        partitions().forEach(partition -> statements.add(move(partition, schema)));
        statements.add(move(table.name(), schema));
        session.execute(String.join(";\n", statements));
        return schema;
    }

    /** Drops a table that was put away, and nothing else. */
    public static void drop(Session session, TableName name) {
        ShapeReader.readLocal(session, List.of(name))
                .values()
                .forEach(shape ->
                        session.execute("DROP " + CreateSql.keyword(shape.root().kind()) + " " + name.sql()));
    }

    private Stream<TableName> partitions() {
        return Lists.reverse(table.relations()).stream()
                .filter(Relation::isPartition)
                .map(Relation::name);
    }

    private static String move(TableName relation, String schema) {
        return "ALTER TABLE " + relation.sql() + " SET SCHEMA " + Sql.identifier(schema);
    }

    private static String rename(TableName relation, String name) {
        return "ALTER TABLE " + relation.sql() + " RENAME TO " + Sql.identifier(name);
    }
}
