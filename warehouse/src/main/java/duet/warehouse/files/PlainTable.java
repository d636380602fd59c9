package duet.warehouse.files;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.files.FileLayout;
import duet.model.shape.Column;
import duet.model.shape.Relation;
import duet.model.shape.Structure;
import duet.warehouse.Session;
import duet.warehouse.TemporaryTables;
import java.util.List;

/** A temporary table that takes another's values, and has none of its types or constraints. */
public final class PlainTable {

    private static final String COMPRESSED =
            "with (appendonly = true, compresstype = zlib, compresslevel = 1) on commit drop distributed randomly";

    private final Session session;
    private final Relation original;
    private final FileLayout layout;
    private final TableName name = TemporaryTables.freeName("duet_plain");

    /** For all of a table's rows. Call it in a transaction. */
    public PlainTable(Session session, Relation original, FileLayout layout) {
        this(session, original, layout, COMPRESSED);
    }

    PlainTable(Session session, Relation original, FileLayout layout, String clauses) {
        this.session = session;
        this.original = original;
        this.layout = layout;
        Scaffold.requireKnownFiles(session);
        session.execute(original.columns().stream()
                .map(column -> Sql.identifier(column.name()) + " " + layout.plainType(column))
                .collect(joining(", ", "create table " + name.sql() + " (", ") " + clauses)));
    }

    /** It, as a load needs to know it. */
    public Relation relation() {
        return new Relation(
                name,
                original.kind(),
                new Structure(false, null, null, List.of(), null, null, null, null, null, null),
                Lists.transform(
                        original.columns(),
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
                original.owner(),
                false,
                List.of(),
                List.of());
    }

    /** Returns how many rows the original has got. */
    public long pourInto(Intake target) {
        return target.insert(
                session,
                List.of(),
                original.columns().stream()
                        .map(column -> Blueprint.valueOf(column, layout, label -> Sql.literal(label.getValue())))
                        .collect(joining(", ", "select ", " from " + name.sql())));
    }
}
