package duet.model;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.google.common.collect.Iterables;
import java.util.List;
import java.util.stream.Stream;

/** Some of a part's rows, all from one dump: a slice, or a file that lists many. */
@JsonTypeInfo(use = JsonTypeInfo.Id.DEDUCTION)
@JsonSubTypes({@JsonSubTypes.Type(Slice.class), @JsonSubTypes.Type(SliceList.class)})
public sealed interface Piece permits Slice, SliceList {
    /** How many chunks a process takes on at once, unless one part has more. */
    int CHUNKS_PER_PAGE = 8192;

    /** Fetches the slices that a list names. */
    @FunctionalInterface
    interface Reader {
        List<Slice> read(SliceList list);
    }

    /** Every file of these pieces, the lists' own included, read a page at a time. */
    static Iterable<List<Slice>> pages(List<Piece> pieces, Reader reader) {
        return Iterables.transform(
                Pages.of(pieces, Piece::chunkCount, CHUNKS_PER_PAGE),
                page -> page.stream()
                        .flatMap(piece -> piece instanceof SliceList list
                                ? Stream.concat(
                                        reader.read(list).stream(),
                                        Stream.of(new Slice(Topology.COORDINATOR, list.host(), list.files())))
                                : piece.open(reader).stream())
                        .toList());
    }

    /** The slices that hold its rows. */
    List<Slice> open(Reader reader);

    /** The files that the manifest itself names. */
    List<Chunk> files();

    int chunkCount();

    long rows();

    long rawBytes();

    long bytes();

    boolean isPerSegment();

    /** Whether it is still being dumped, and its chunks are yet to be told. */
    default boolean isOpen() {
        return files().isEmpty();
    }
}
