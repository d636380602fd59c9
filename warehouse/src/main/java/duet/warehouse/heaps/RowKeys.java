package duet.warehouse.heaps;

import duet.model.RowKey;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.StoredTable;
import duet.warehouse.SearchPath;
import duet.warehouse.Session;
import duet.warehouse.TemporaryTables;
import duet.warehouse.dialect.Capability;
import duet.warehouse.dialect.Phrase;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Deletes the rows that a delta's keys call vanished, for one transaction. */
public final class RowKeys {
    private static final String GONE = "delete from only %s where (%s) in (select %s from %s where duet_fate = 'gone')";
    private static final String SWEPT = """
            delete from only %1$s where %2$s
              and not exists (select from %3$s where duet_fate = 'kept' and (%4$s) = (%5$s))""";

    private final Session session;

    /** By their types. A table for each of thousands of leaves would use up the server's locks. */
    private final Map<List<String>, StoredTable> lists = new HashMap<>();

    public RowKeys(Session session) {
        this.session = session;
    }

    /** Comes before any query that uses the key. */
    static void prepare(Session session, RowKey key) {
        Optional.of(session.sql(Phrase.ROOM_FOR_HASHES))
                .filter(setting -> !setting.isEmpty())
                .ifPresent(session::defer);
        if (session.has(Capability.SEGMENTS) && key.types().contains("text")) {
            session.pinSettingsBehindMotions();
        }
    }

    /** A condition that costs a third of a join. */
    static String isAmong(String number, BitSet numbers) {
        byte[] bits = Arrays.copyOf(numbers.toByteArray(), numbers.length() / Byte.SIZE + 1);
        return "pg_catalog.get_bit(pg_catalog.decode('%s'::text, 'hex'::text), least(%s, %d)) = 1"
                .formatted(HexFormat.of().formatHex(bits), number, numbers.length());
    }

    /** Lets the caller fill a table with the keys, and returns how many rows they have taken from the target. */
    public long remove(TableName target, RowKey key, Consumer<StoredTable> fill) {
        StoredTable list = lists.computeIfAbsent(key.types(), this::create);
        String name = list.name().sql();
        fill.accept(list);
        prepare(session, key);
        session.execute("analyze " + name);
        SearchPath path = SearchPath.of(session, List.of(target)).getOrDefault(target, SearchPath.PINNED);
        String values = String.join(", ", key.values());
        String listed = Sql.identifiers(list.columns().subList(2, list.columns().size()));
        long removed = path.execute(session, GONE.formatted(target.sql(), values, listed, name));
        BitSet swept = new BitSet();
        session.forEach(
                "select duet_bucket from " + name + " where duet_fate = 'swept'", row -> swept.set(row.getInt(1)));
        if (!swept.isEmpty()) {
            removed += path.execute(
                    session, SWEPT.formatted(target.sql(), isAmong(key.bucket(), swept), name, listed, values));
        }
        session.defer("truncate " + name);
        return removed;
    }

    private StoredTable create(List<String> types) {
        Map<String, String> columns = new LinkedHashMap<>();
        columns.put("duet_fate", "text");
        columns.put("duet_bucket", "int");
        types.forEach(type ->
                columns.put("duet_key_" + columns.size(), type.equals("text") ? "text collate \"C\"" : "bigint"));
        return TemporaryTables.create(session, "duet_keys", columns);
    }
}
