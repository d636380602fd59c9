package duet.warehouse;

import static java.util.stream.Collectors.joining;

import duet.model.TableName;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * What a name means in a catalog.
 *
 * @param root the partitioned table that it is part of, or else its own name
 * @param lockable whether LOCK takes it, and nothing but it and its partitions
 */
public record Located(long oid, TableName root, boolean lockable, boolean partitioned) {
    private static final String QUERY = """
            select n.nspname, c.relname, c.oid, %s,
                   (select array[rn.nspname::text, r.relname::text]
                    from pg_class r join pg_namespace rn on rn.oid = r.relnamespace where r.oid = %s)
            from pg_class c join pg_namespace n on n.oid = c.relnamespace
            where c.relname = any (?::name[]) and c.relkind not in ('i', 'I', 'c', 't')""";
    private static final String NATIVE = QUERY.formatted(
            "c.relkind in ('r', 'p'), c.relkind = 'p'",
            "case when c.relispartition then pg_partition_root(c.oid)::oid end");
    private static final String GREENPLUM_6 = QUERY.formatted(
            "c.relkind = 'r' and c.relstorage not in ('x', 'f'), exists (select 1 from pg_partition where parrelid = c.oid offset 0)",
            """
            (select (select parrelid from pg_partition p where p.oid = rule.paroid)
             from pg_partition_rule rule where rule.parchildrelid = c.oid)""");

    /** Leaves out the names that mean nothing. */
    public static Map<TableName, Located> find(Session session, Collection<TableName> names) {
        Set<TableName> wanted = Set.copyOf(names);
        Map<TableName, Located> found = new TreeMap<>();
        session.forEach(
                (session.dialect() == Dialect.GREENPLUM_6 ? GREENPLUM_6 : NATIVE)
                        + " and n.nspname::text = any (?::text[])",
                row -> {
                    TableName name = new TableName(row.getString(1), row.getString(2));
                    String[] root = row.getArray(6) == null
                            ? null
                            : (String[]) row.getArray(6).getArray();
                    if (wanted.contains(name)) {
                        found.put(
                                name,
                                new Located(
                                        row.getLong(3),
                                        root == null ? name : new TableName(root[0], root[1]),
                                        row.getBoolean(4),
                                        row.getBoolean(5)));
                    }
                },
                names.stream().map(TableName::name).distinct().toList(),
                names.stream().map(TableName::schema).distinct().toList());
        return found;
    }

    /** A name that was not found is its own root. */
    public static TableName rootOf(TableName name, Map<TableName, Located> found) {
        return Optional.ofNullable(found.get(name)).map(Located::root).orElse(name);
    }

    /** Locks tables with their partitions, but not their inheritance children, which are tables of their own. */
    public static void lock(Session session, Map<TableName, Located> tables, String mode) {
        String targets = tables.entrySet().stream()
                .filter(table -> table.getValue().lockable())
                .map(table -> (table.getValue().partitioned() ? "" : "only ")
                        + table.getKey().sql())
                .collect(joining(", "));
        if (!targets.isEmpty()) {
            session.execute("lock " + targets + " in " + mode);
        }
    }
}
