package duet.warehouse.shape;

import duet.model.TableName;
import duet.warehouse.Session;
import duet.warehouse.dialect.Phrase;
import java.util.Collection;
import java.util.List;

/**
 * Whatever holds a name in pg_class: a table, a view, a sequence, an index or a composite type.
 *
 * @param root the root of the shape that it is part of; a sequence counts as its own root
 */
record Occupant(TableName name, long oid, char relkind, TableName root) {
    private static final String QUERY = """
            select %s as name, c.oid, c.relkind, %s as root
            from pg_class c
            where c.oid = any (array(
                select (select x.oid from pg_class x
                        where x.relname = w.name::name
                          and x.relnamespace = (select oid from pg_namespace where nspname = w.schema::name))
                from unnest(?::text[], ?::text[]) w(schema, name)))
            """;

    /** Looks names up, inside {@link Catalog#byIndex}. Free ones are left out. */
    static List<Occupant> of(Session session, Collection<TableName> names) {
        if (names.isEmpty()) {
            return List.of();
        }
        String table = "coalesce((select indrelid from pg_index where indexrelid = c.oid), c.oid)";
        return session.list(
                QUERY.formatted(Catalog.nameOf("c.oid"), Catalog.nameOf(session.sql(Phrase.ROOT_OF, table))),
                row -> new Occupant(
                        Catalog.name(row, "name").orElseThrow(),
                        row.getLong("oid"),
                        row.getString("relkind").charAt(0),
                        Catalog.name(row, "root").orElseThrow()),
                names.stream().map(TableName::schema).toList(),
                names.stream().map(TableName::name).toList());
    }

    /** The same, from outside {@link Catalog#byIndex}. */
    static List<Occupant> lookUp(Session session, Collection<TableName> names) {
        return names.isEmpty() ? List.of() : Catalog.byIndex(session, () -> of(session, names));
    }

    boolean isIndex() {
        return relkind == 'i' || relkind == 'I';
    }

    boolean isRoot() {
        return name.equals(root);
    }
}
