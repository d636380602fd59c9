package duet.formats;

import duet.warehouse.shape.Reshaping;
import java.util.List;

/** A format's load side, for one transaction. */
public interface Loader {
    /** Whether it can make these rows visible to every snapshot, if their table is new or truncated. */
    boolean canFreeze(Filling filling);

    /** Throws unless the server has taken just the rows that the manifest names. */
    void load(List<Filling> fillings, Reshaping reshaping);
}
