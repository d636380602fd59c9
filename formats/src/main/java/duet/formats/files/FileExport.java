package duet.formats.files;

import duet.formats.Filling;
import duet.formats.Inflow;
import duet.formats.Loader;
import duet.formats.Supply;
import duet.formats.Workplace;
import duet.formats.rows.RowLoad;
import duet.model.Format;
import duet.model.Part;
import duet.model.Piece;
import duet.model.shape.Relation;
import duet.warehouse.files.PlainTables;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Set;

/** Has a server turn an archived part's files into COPY text. It needs none of the table's types, and keeps nothing. */
public final class FileExport {
    private FileExport() {}

    /** Returns the number of rows. */
    public static long write(Workplace place, String archive, Relation table, Part part, OutputStream to)
            throws IOException {
        Supply supply = new Supply(archive, new Inflow());
        place.session()
                .allowTimeFor(
                        10 * part.slices().stream().mapToLong(Piece::rawBytes).sum());
        return PlainTables.export(
                place.session(),
                table,
                ((Format.SegmentFiles) part.format()).layout(),
                plain -> new FileLoad(place, supply, new RowLoad(place, supply, Set.of()))
                        .load(
                                List.of(new Filling(
                                        table.name(),
                                        plain,
                                        plain.stored().orElseThrow(),
                                        part.format(),
                                        part.slices(),
                                        0,
                                        false)),
                                Loader.Targets.DIRECT),
                to);
    }
}
