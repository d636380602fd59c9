package duet.formats;

import duet.formats.files.FileDump;
import duet.formats.files.FileLoad;
import duet.formats.heaps.Baselines;
import duet.formats.heaps.HeapDump;
import duet.formats.heaps.HeapLoad;
import duet.formats.rows.RowDump;
import duet.formats.rows.RowLoad;
import duet.model.Format;
import duet.model.Part;
import duet.model.TableName;
import duet.model.shape.Relation;
import duet.warehouse.Session;
import duet.warehouse.TemporaryTables;
import duet.warehouse.load.LoadSettings;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the code of each format. */
public final class Formats {
    private Formats() {}

    /** Without baselines, no heap is compared or remembered. */
    public static Dumper dumper(Workplace place, @Nullable Baselines baselines) {
        RowDump rows = new RowDump(place);
        return new FileDump(place, rows, new HeapDump(place, rows, baselines));
    }

    /** Whether an earlier part with the same rows can stand for this one. */
    public static boolean mayCarry(Session session, Dumper.Order order, Part same) {
        return (order.whyRows() == null || same.format().joinsToText()) && HeapDump.mayCarry(session, order, same);
    }

    /** The rows of the {@code redistributed} tables are known to belong on other segments than they came from. */
    public static Function<Format, Loader> loaders(Workplace place, Supply supply, Set<TableName> redistributed) {
        RowLoad rows = new RowLoad(place, supply, redistributed);
        Loader files = new FileLoad(place, supply, rows);
        // One loader takes parts of both other formats in their order, in which a dump that it follows sends them.
        Loader others = new HeapLoad(place.session(), rows);
        return format -> format instanceof Format.SegmentFiles ? files : others;
    }

    /** Has a server turn an archived part into COPY text, and keeps nothing there. Returns the number of rows. */
    public static long export(Workplace place, String archive, Relation table, Part part, OutputStream to)
            throws IOException {
        Session session = place.session();
        Supply supply = Supply.from(archive);
        RowLoad rows = new RowLoad(place, supply, Set.of());
        Filling filling = new Filling(
                table.name(),
                table,
                table.stored().orElseThrow().withColumns(part.columns()),
                part.format(),
                part.slices(),
                0,
                false);
        session.allowTimeFor(10 * filling.rawBytes());
        LoadSettings.begin(session);
        TableName staged = part.format() instanceof Format.SegmentFiles
                ? new FileLoad(place, supply, rows).stage(filling).relation().name()
                : new HeapLoad(session, rows).stage(filling);
        long written = TemporaryTables.copyOut(session, staged, to);
        session.rollback();
        return written;
    }
}
