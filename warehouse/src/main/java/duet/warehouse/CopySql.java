package duet.warehouse;

import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Storage;
import duet.model.shape.StoredTable;
import duet.warehouse.change.LargeObjects;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The parts of the statements that move a table's rows to and from a program or a file. */
public final class CopySql {
    /** Where the server fills in the segment's number. */
    public static final String SEGMENT = "<SEGID>";

    private CopySql() {}

    /** The place of rows that a shell command reads or writes. */
    public static String program(String command) {
        return "program " + Sql.literal(command);
    }

    /** Never a pipe: a server that waits on one which it has opened itself cannot be cancelled. */
    public static String file(String path) {
        return Sql.literal(path);
    }

    /** Null if a COPY of the table itself will do. That would leave out generated columns. */
    public static @Nullable String queryFor(StoredTable table, @Nullable String filter) {
        return table.storage().isStaged() || table.generates() || filter != null ? query(table, filter) : null;
    }

    public static String query(StoredTable table, @Nullable String filter) {
        return "select " + Sql.identifiers(table.columns()) + " from " + rowsOf(table)
                + (filter == null ? "" : " where " + filter);
    }

    /** What a query reads the table's own rows from. */
    public static String rowsOf(StoredTable table) {
        return table.storage() == Storage.LARGE_OBJECTS
                ? LargeObjects.rows(table.name())
                : "only " + table.name().sql();
    }

    public static String withColumns(TableName table, List<String> columns) {
        return table.sql() + (columns.isEmpty() ? "" : " (" + Sql.identifiers(columns) + ")");
    }

    /** Rows stay in the database's own encoding, so no byte is converted. */
    public static String options(Server server, String place) {
        return place + " encoding " + Sql.literal(server.encoding());
    }
}
