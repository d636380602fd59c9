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
    @JsonSubTypes.Type(value = Format.HeapRows.class, name = "heap-rows"),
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

    /** Whether its rows are in COPY's binary format. */
    default boolean binary() {
        return false;
    }

    /** Whether a part's chunks, unpacked and joined, are its rows as COPY text. */
    default boolean joinsToText() {
        return false;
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
            @Nullable String why) implements Format {
        @Override
        public boolean joinsToText() {
            return true;
        }
    }

    /**
     * A large heap: all its rows at one time, and then each later dump's pieces, in order. Such a dump has a piece of keys if
     * rows have vanished or changed, and after it the rows that are new or changed.
     *
     * @param chain set once a dump has built on the first
     * @param why what kept this dump from building on the last one
     */
    record HeapRows(
            boolean binary, @Nullable Chain chain, @Nullable String why) implements Format {
        /**
         * What it takes to follow and check the later dumps.
         *
         * @param rules a digest of the constraints that all its states have met
         * @param removed how many rows each piece of keys takes away, by its folder
         * @param rows how many the table has in the end
         * @param digest of their keys
         */
        public record Chain(RowKey key, String rules, Map<String, Long> removed, long rows, long digest) {}

        @Override
        public boolean removes(Piece piece) {
            return ChunkKind.holdsKeys(piece);
        }

        /** They are applied one after the other. */
        @Override
        public boolean undoesSomeOf(List<Piece> pieces) {
            return false;
        }

        @Override
        public long rowsIn(List<Piece> pieces) {
            return pieces.stream()
                    .mapToLong(piece -> removes(piece) ? -removedBy(piece) : piece.rows())
                    .sum();
        }

        @Override
        public boolean joinsToText() {
            return !binary && (chain == null || chain.removed().isEmpty());
        }

        private long removedBy(Piece keys) {
            String folder = keys.files().get(0).folder().toString();
            Long rows = chain == null ? null : chain.removed().get(folder);
            if (rows == null) {
                throw Problem.DAMAGED.error("the manifest does not say how many rows " + folder + " has removed");
            }
            return rows;
        }
    }

    /** For a restore of some partitions, the others. It is never stored. */
    record Untouched() implements Format {}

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
