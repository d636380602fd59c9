package duet.formats;

import com.google.common.collect.ListMultimap;
import duet.model.Cut;
import duet.model.Folder;
import duet.model.Format;
import duet.model.Part;
import duet.model.Piece;
import duet.model.TableName;
import duet.warehouse.change.Physical;
import java.util.Collection;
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
     * @param mostTextBytes what its rows can take as text, if that is known
     * @param bases earlier parts that it may build on
     */
    record Order(
            TableName root,
            int siblings,
            Physical source,
            @Nullable String fingerprint,
            @Nullable Long mostTextBytes,
            Folder folder,
            Collection<Part> bases) {}

    /**
     * How it will travel.
     *
     * @param base the earlier part to which only new rows are added, if any
     */
    record Plan(Format format, @Nullable Part base) {}

    Plan plan(Order order);

    /** The planned slices, still open. Empty unless a load would gain from following the dump. */
    Optional<ListMultimap<TableName, Piece>> outline();

    /** Returns the rows that the server counted in each table. Only with an outline is there an {@code onCut}. */
    Map<TableName, Long> copy(@Nullable Consumer<Cut> onCut);

    /** Waits until all is in the spools, which needs no lock. */
    ListMultimap<TableName, Piece> pieces();
}
