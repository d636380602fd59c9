package duet.warehouse;

import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Storage;
import duet.model.shape.StoredTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The statements that move a table's rows to and from a program. */
public final class CopySql {
    /** Where the server fills in the segment's number. */
    public static final String SEGMENT = "<SEGID>";

    private CopySql() {}

    public static String out(
            Server server, StoredTable table, @Nullable String filter, String program, boolean onSegment) {
        String rows = table.storage() == Storage.MATERIALIZED_VIEW || filter != null
                ? "(select " + Sql.identifiers(table.columns()) + " from only "
                        + table.name().sql() + (filter == null ? "" : " where " + filter) + ")"
                : withColumns(table.name(), table.columns());
        return "copy " + rows + " to " + options(server, program) + (onSegment ? " on segment" : "");
    }

    public static String in(
            Server server, TableName table, List<String> columns, String program, boolean freeze, boolean onSegment) {
        return "copy " + withColumns(table, columns) + " from " + options(server, program) + (freeze ? " freeze" : "")
                + (onSegment ? " on segment" : "");
    }

    private static String withColumns(TableName table, List<String> columns) {
        return table.sql() + (columns.isEmpty() ? "" : " (" + Sql.identifiers(columns) + ")");
    }

    /** Rows stay in the database's own encoding, so no byte is converted. */
    private static String options(Server server, String program) {
        return "program " + Sql.literal(program) + " encoding " + Sql.literal(server.encoding());
    }
}
