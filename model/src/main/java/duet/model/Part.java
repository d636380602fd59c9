package duet.model;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Preconditions;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one physical table: a table, or a leaf partition. Empty slices are left out.
 *
 * @param fingerprint evidence of the source's state: while it stays the same, so do the rows. Null if there is none.
 * @param types a digest of the composite, domain and range types that its rows were printed by. Null if it has none.
 */
public record Part(
        TableName table,
        List<String> columns,
        @Nullable String fingerprint,
        @Nullable String types,
        Format format,
        PartChange change,
        List<Piece> slices) {
    private static final Interner<List<String>> COLUMNS = Interners.newWeakInterner();

    public Part {
        requireNonNull(table, "table");
        requireNonNull(format, "format");
        columns = COLUMNS.intern(List.copyOf(columns));
        slices = List.copyOf(slices);
        Preconditions.checkPositionIndex(change.earlierOf(slices.size()), slices.size());
    }

    public long rows() {
        return format.rowsIn(slices);
    }

    /** The pieces that this version wrote itself, which are the ones in the spool. */
    public List<Piece> fresh() {
        return slices.subList(change.earlierOf(slices.size()), slices.size());
    }

    public Part plus(List<Piece> more) {
        return new Part(
                table,
                columns,
                fingerprint,
                types,
                format,
                change,
                Stream.concat(slices.stream(), more.stream()).toList());
    }

    Part withColumns(List<String> others) {
        return new Part(table, others, fingerprint, types, format, change, slices);
    }
}
