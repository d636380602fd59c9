package duet.warehouse;

import static java.util.stream.Collectors.joining;

import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Placement;
import duet.model.shape.Storage;
import duet.model.shape.StoredTable;
import duet.warehouse.dialect.Phrase;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Tables that go at the commit. A DROP before that could fail a whole load for a catalog's lock. */
public final class TemporaryTables {
    private static final AtomicLong MADE = new AtomicLong();

    private TemporaryTables() {}

    public static TableName freeName(String stem) {
        return new TableName("pg_temp", stem + "_" + MADE.incrementAndGet());
    }

    /** A heap with these columns and types. Call it in a transaction. */
    public static StoredTable create(Session session, String stem, Map<String, String> columns) {
        TableName name = freeName(stem);
        session.execute(columns.entrySet().stream()
                        .map(column -> Sql.identifier(column.getKey()) + " " + column.getValue())
                        .collect(joining(", ", "create table " + name.sql() + " (", ") on commit drop"))
                + session.sql(Phrase.DISTRIBUTED, "randomly"));
        return new StoredTable(name, List.copyOf(columns.keySet()), false, Storage.HEAP, Placement.RANDOM, 0);
    }

    /** Writes one's rows as COPY text, and returns their number. */
    public static long copyOut(Session session, TableName name, OutputStream to) throws IOException {
        return session.copyOut("copy " + name.sql() + " to " + CopySql.options(session.server(), "stdout"), to);
    }
}
