package duet.formats.files;

import duet.formats.Filling;
import duet.formats.Inflow;
import duet.formats.Supply;
import duet.formats.Workplace;
import duet.formats.rows.RowLoad;
import duet.model.Part;
import duet.model.Piece;
import duet.model.shape.Relation;
import duet.warehouse.load.LoadSettings;
import java.io.IOException;
import java.io.OutputStream;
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
        LoadSettings.begin(place.session());
        long rows = new FileLoad(place, supply, new RowLoad(place, supply, Set.of()))
                .stage(new Filling(
                        table.name(), table, table.stored().orElseThrow(), part.format(), part.slices(), 0, false))
                .copyOut(to);
        place.session().rollback();
        return rows;
    }
}
