package duet.model;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import duet.model.files.FileLayout;
import duet.model.files.FileMark;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How a part's chunks spell its rows, with what that way needs to know. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Format.CopyText.class, name = "copy-text"),
    @JsonSubTypes.Type(value = Format.SegmentFiles.class, name = "ao-files")
})
public sealed interface Format {
    /** Whether this piece names rows that its part has lost, and not rows that it has. */
    default boolean removes(Piece piece) {
        return false;
    }

    /** Whether these pieces, which are of several dumps, may remove rows that they have added themselves. */
    default boolean undoesSomeOf(List<Piece> pieces) {
        return pieces.stream().anyMatch(this::removes)
                && pieces.stream()
                                .flatMap(piece -> piece.files().stream())
                                .map(Chunk::folder)
                                .distinct()
                                .count()
                        > 1;
    }

    /** What these pieces add to a table. */
    default long rowsIn(List<Piece> pieces) {
        return pieces.stream()
                .mapToLong(piece -> removes(piece) ? -piece.rows() : piece.rows())
                .sum();
    }

    /** As the next version has it, if the part is unchanged and one of so many. */
    default Format carriedAmong(int siblings) {
        return this;
    }

    /**
     * COPY's text format.
     *
     * @param marks for each file of an append-optimized table, the highest ctid on each segment
     * @param why what kept such a table from going as files
     */
    record CopyText(
            @Nullable Map<Integer, List<String>> marks,
            @Nullable String why) implements Format {}

    /**
     * An append-optimized table's own files. Each slice is a stretch of one, and can be read alone. A slice that went through the
     * coordinator has the rows that were deleted from earlier ones, as COPY text.
     *
     * @param marks where the next dump may go on
     */
    record SegmentFiles(FileLayout layout, List<FileMark> marks) implements Format {
        @Override
        public boolean removes(Piece piece) {
            return !piece.isPerSegment();
        }

        @Override
        public Format carriedAmong(int siblings) {
            return new SegmentFiles(layout, FileMark.within(FileMark.BUDGET / siblings, marks));
        }
    }
}
