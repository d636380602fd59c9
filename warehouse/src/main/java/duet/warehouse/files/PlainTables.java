package duet.warehouse.files;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.files.FileLayout;
import duet.model.shape.Column;
import duet.model.shape.Relation;
import duet.model.shape.Structure;
import duet.warehouse.CopySql;
import duet.warehouse.Session;
import duet.warehouse.load.LoadSettings;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.function.Consumer;

/** Temporary tables that take a table's values and need none of its types. */
public final class PlainTables {
    private static final TableName EXPORT = new TableName("pg_temp", "duet_export");

    private PlainTables() {}

    static String columnsOf(Relation table, FileLayout layout) {
        return table.columns().stream()
                .map(column -> Sql.identifier(column.name()) + " " + layout.plainType(column))
                .collect(joining(", ", "(", ")"));
    }

    /** Lets the caller fill such a table, writes its rows as COPY text, and leaves nothing behind. Returns their number. */
    public static long export(
            Session session, Relation table, FileLayout layout, Consumer<Relation> fill, OutputStream to)
            throws IOException {
        if (!FileLayouts.areKnownTo(session)) {
            throw Problem.REFUSED.error(
                    table.name(), "only Greenplum 6 can read its files, and " + session.label() + " cannot");
        }
        LoadSettings.begin(session);
        session.execute("create table " + EXPORT.sql() + " " + columnsOf(table, layout)
                + " with (appendonly = true, compresstype = zlib, compresslevel = 1) distributed randomly");
        fill.accept(new Relation(
                EXPORT,
                table.kind(),
                new Structure(false, null, null, List.of(), null, null, null, null, null, null),
                Lists.transform(
                        table.columns(),
                        column -> new Column(
                                column.name(),
                                layout.plainType(column),
                                false,
                                null,
                                null,
                                false,
                                column.options(),
                                false)),
                List.of(),
                table.owner(),
                false,
                List.of(),
                List.of()));
        long rows = session.copyOut("copy " + EXPORT.sql() + " to " + CopySql.options(session.server(), "stdout"), to);
        session.rollback();
        return rows;
    }
}
