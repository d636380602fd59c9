package duet.warehouse.load;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Streams;
import duet.model.Sql;
import duet.model.TableName;
import duet.warehouse.CopySql;
import duet.warehouse.SearchPath;
import duet.warehouse.Session;
import duet.warehouse.dialect.Phrase;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The ways in which the server reads COPY data into a table. Each returns the number of rows that it read. */
public record CopyIn(TableName target, List<String> columns, boolean binary, boolean freeze) {
    /** Where a command of {@link #redistributing} gets the segment's number. */
    public static final String SEGMENT_VARIABLE = "$GP_SEGMENT_ID";

    /** Chunks have none, so that they can be joined in any number. */
    private static final String BINARY_HEADER = "printf 'PGCOPY\\n\\377\\r\\n" + "\\0".repeat(9) + "' && ";

    /** Each from its file, as far as there are files, with few round trips. */
    public static List<Long> fromFiles(Session session, List<CopyIn> copies, List<String> files) {
        return session.executeAll(
                Streams.zip(copies.stream(), files.stream(), (copy, file) -> copy.sql(session, CopySql.file(file)))
                        .toList());
    }

    public long fromProgram(Session session, SearchPath path, String command) {
        return path.execute(session, sql(session, CopySql.program((binary ? BINARY_HEADER : "") + command)));
    }

    /** Each segment keeps the rows that its own program prints. */
    public long onSegments(Session session, SearchPath path, String command) {
        return path.execute(session, sql(session, CopySql.program(command)) + " on segment");
    }

    /** Each segment runs the program, and sends the rows to where they belong. They cannot be frozen. */
    public long redistributing(Session session, SearchPath path, String command) {
        Map<String, String> types = new HashMap<>();
        session.forEach(
                "select attname, format_type(atttypid, atttypmod) from pg_attribute where attrelid = ?::text::regclass and attnum > 0",
                row -> types.put(row.getString(1), row.getString(2)),
                target.sql());
        session.execute("create external web temp table duet_slices ("
                + columns.stream()
                        .map(column -> Sql.identifier(column) + " " + types.get(column))
                        .collect(joining(", "))
                + ") execute " + Sql.literal(command) + " on all format 'text' encoding "
                + Sql.literal(session.server().encoding()));
        long counted = path.execute(
                session,
                "insert into " + target.sql() + " (" + Sql.identifiers(columns) + ")"
                        + session.sql(Phrase.OVERRIDING_IDENTITIES)
                        + " select * from pg_temp.duet_slices");
        session.execute("drop external web table pg_temp.duet_slices");
        return counted;
    }

    private String sql(Session session, String place) {
        return "copy " + CopySql.withColumns(target, columns) + " from " + CopySql.options(session.server(), place)
                + (binary ? " binary" : "") + (freeze ? " freeze" : "");
    }
}
