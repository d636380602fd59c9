package duet.formats;

import com.google.common.collect.ListMultimap;
import duet.model.Chunk;
import duet.model.Cut;
import duet.model.Folder;
import duet.model.Format;
import duet.model.Part;
import duet.model.PartChange;
import duet.model.Piece;
import duet.model.TableName;
import duet.model.shape.Relation;
import duet.warehouse.change.Fingerprint;
import duet.warehouse.change.Physical;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A format's dump side, for one transaction. */
public interface Dumper {
    /**
     * A physical table that has changed.
     *
     * @param root the table that it is part of
     * @param siblings how many parts that has
     * @param relation its definition, which a rehearsal lacks
     * @param mostTextBytes what its rows can take as text, if that is known
     * @param bases earlier parts that it may build on
     * @param whyRows set if all its rows must go as text
     */
    record Order(
            TableName root,
            int siblings,
            @Nullable Relation relation,
            Physical source,
            @Nullable String fingerprint,
            @Nullable Long mostTextBytes,
            Folder folder,
            Collection<Part> bases,
            @Nullable String whyRows) {
        /** So that a restore from the archive never needs the chunks of more dumps than this. */
        private static final int LONGEST_CHAIN = 30;
        /** In all chains of a table, so that its manifest stays small. */
        private static final int MOST_LINKS = 20_000;

        public TableName name() {
            return source.table().name();
        }

        public Order asRows(@Nullable String why) {
            return new Order(root, siblings, relation, source, fingerprint, mostTextBytes, folder, bases, why);
        }

        /** The earlier part of the same files, unless its chain is long enough. */
        public Optional<Part> base() {
            return Fingerprint.parse(fingerprint)
                    .flatMap(now -> bases.stream()
                            .filter(part -> Fingerprint.parse(part.fingerprint())
                                    .filter(now::sharesFilesWith)
                                    .isPresent())
                            .filter(part -> part.slices().stream()
                                            .flatMap(piece -> piece.files().stream())
                                            .map(Chunk::folder)
                                            .distinct()
                                            .count()
                                    < Math.min(LONGEST_CHAIN, MOST_LINKS / siblings))
                            .findFirst());
        }
    }

    /**
     * How it will travel.
     *
     * @param earlier the pieces of earlier versions that it builds on
     */
    record Plan(Format format, PartChange change, List<Piece> earlier) {
        /** For a part that has lost no row of its base, or has none. */
        public static Plan adding(Format format, Optional<Part> base) {
            return base.map(part -> new Plan(
                            format, new PartChange.Appended(part.slices().size()), part.slices()))
                    .orElse(new Plan(format, new PartChange.Replaced(), List.of()));
        }
    }

    /** Called once. It may already copy what there is too much to remember about. */
    Map<TableName, Plan> plan(List<Order> orders);

    /** The planned slices, still open. Empty unless a load would gain from following the dump. */
    Optional<ListMultimap<TableName, Piece>> outline();

    /** Returns by how many rows each part exceeds its earlier pieces. Only with an outline is there an {@code onCut}. */
    Map<TableName, Long> copy(@Nullable Consumer<Cut> onCut);

    /** Waits until all is in the spools, which needs no lock. */
    ListMultimap<TableName, Piece> pieces();
}
