package duet.state;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import duet.model.Format;
import duet.model.Manifest;
import duet.model.Part;
import duet.model.Piece;
import duet.model.TableDump;
import duet.model.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/** What the destinations have of some tables in this epoch, and what is on its way to them. */
final class EarlierVersions {
    private static final String DELIVERED =
            "select table_name, destination, folder, sequence from delivered where table_name = any (:tables) and epoch = :epoch";
    private static final String COMING = """
            from task t join version v using (folder), unnest(t.tables) table_name
            where t.tables && :tables and table_name = any (:tables)""";

    /** By table and destination. */
    private final Map<List<String>, TableDump> delivered;

    /** Likewise, once all has arrived. */
    private final Map<List<String>, TableDump> expected;

    /** By table, the most bytes that a destination still waits for. A version that may never arrive counts as endless. */
    private final Map<String, Long> owed;

    /**
     * What a dump may take over.
     *
     * @param bases the parts that a changed one may build on
     */
    record Usable(Map<String, Part> byFingerprint, List<Part> bases) {
        static final Usable NOTHING = new Usable(Map.of(), List.of());
    }

    EarlierVersions(Handle db, Set<TableName> tables, long epoch) {
        delivered = dumps(db, DELIVERED, tables, epoch);
        owed = db.createQuery("""
                        select table_name, sum(v.bytes)::bigint,
                               bool_and(v.epoch = :epoch and state <> 'FAILED' and coalesce(problem, 'BUSY') in ('BUSY', 'UNAVAILABLE'))
                        %s group by table_name, destination""".formatted(COMING))
                .bindArray("tables", TableName.class, tables)
                .bind("epoch", epoch)
                .map((row, context) -> Map.entry(row.getString(1), row.getBoolean(3) ? row.getLong(2) : Long.MAX_VALUE))
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue, Math::max));
        expected = owed.isEmpty()
                ? delivered
                : dumps(
                        db,
                        "select distinct on (1, 2) * from (" + DELIVERED
                                + " union all select table_name, destination, folder, v.sequence " + COMING
                                + " and v.epoch = :epoch) known order by 1, 2, sequence desc",
                        tables,
                        epoch);
    }

    Stream<TableDump> delivered(TableName table, String destination) {
        return Stream.ofNullable(delivered.get(List.of(table.toString(), destination)));
    }

    Stream<TableDump> expected(TableName table, String destination) {
        return Stream.ofNullable(expected.get(List.of(table.toString(), destination)));
    }

    boolean isOwed(TableName table) {
        return owed.containsKey(table.toString());
    }

    /**
     * A dump builds on versions that are still on their way while those cost no more than their tables do whole. Otherwise it is
     * to take their place, and so builds on nothing that they have changed.
     */
    Usable usable(List<TableName> tables, Set<String> destinations) {
        Map<TableName, Map<String, Part>> coming =
                Maps.toMap(tables, table -> partsThatAllHave(table, destinations, expected));
        long whole = coming.values().stream()
                .flatMap(parts -> parts.values().stream())
                .flatMap(part -> part.slices().stream())
                .mapToLong(Piece::rawBytes)
                .sum();
        Map<String, Part> usable = new HashMap<>();
        List<Part> bases = new ArrayList<>();
        coming.forEach((table, parts) -> {
            Long bytes = owed.get(table.toString());
            if (bytes != null && bytes > whole) {
                usable.putAll(partsThatAllHave(table, destinations, delivered));
            } else {
                usable.putAll(parts);
                // Only a heap's links can be loaded together and in turn.
                parts.values().stream()
                        .filter(part -> bytes == null || part.format() instanceof Format.HeapRows)
                        .forEach(bases::add);
            }
        });
        return new Usable(usable, bases);
    }

    private static Map<String, Part> partsThatAllHave(
            TableName table, Set<String> destinations, Map<List<String>, TableDump> dumps) {
        return destinations.stream()
                .map(destination -> Stream.ofNullable(dumps.get(List.of(table.toString(), destination)))
                        .flatMap(dump -> dump.parts().stream())
                        .filter(part -> part.fingerprint() != null)
                        .collect(toMap(
                                part -> requireNonNull(part.fingerprint()), part -> part, (first, second) -> first)))
                .reduce((some, others) -> Maps.difference(some, others).entriesInCommon())
                .orElse(Map.of());
    }

    private static Map<List<String>, TableDump> dumps(Handle db, String query, Set<TableName> tables, long epoch) {
        return db.createQuery("""
                        select (select manifest from version v where v.folder = d.folder), array_agg(table_name) as tables, array_agg(destination) as destinations
                        from (%s) d group by folder""".formatted(query))
                .bindArray("tables", TableName.class, tables)
                .bind("epoch", epoch)
                .reduceResultSet(new HashMap<List<String>, TableDump>(), (found, row, context) -> {
                    Map<String, TableDump> dumps = Maps.uniqueIndex(
                            Manifest.parse(row.getString(1)).tables(),
                            table -> table.name().toString());
                    Streams.forEachPair(
                            Columns.texts(row, "tables").stream(),
                            Columns.texts(row, "destinations").stream(),
                            (table, destination) -> Optional.ofNullable(dumps.get(table))
                                    .ifPresent(dump -> found.put(List.of(table, destination), dump)));
                    return found;
                });
    }
}
