package duet.formats;

import static java.util.Objects.requireNonNull;

import duet.formats.files.FileDump;
import duet.formats.files.FileLoad;
import duet.formats.rows.RowDump;
import duet.formats.rows.RowLoad;
import duet.model.Format;
import duet.model.TableName;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Finds the code of each format. */
public final class Formats {
    private Formats() {}

    public static Dumper dumper(Workplace place) {
        return new FileDump(place, new RowDump(place));
    }

    /** The rows of the {@code redistributed} tables are known to belong on other segments than they came from. */
    public static Function<Format, Loader> loaders(Workplace place, Supply supply, Set<TableName> redistributed) {
        RowLoad rows = new RowLoad(place, supply, redistributed);
        Map<Class<? extends Format>, Loader> loaders =
                Map.of(Format.CopyText.class, rows, Format.SegmentFiles.class, new FileLoad(place, supply, rows));
        return format -> requireNonNull(loaders.get(format.getClass()));
    }
}
