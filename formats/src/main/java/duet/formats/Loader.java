package duet.formats;

import duet.model.TableName;
import duet.model.shape.StoredTable;
import java.util.List;
import java.util.function.Consumer;

/** A format's load side, for one transaction. */
public interface Loader {
    /** Whether it can make these rows visible to every snapshot, if their table is new or truncated. */
    boolean canFreeze(Filling filling);

    /** Throws unless the server has taken just the rows that the manifest names. */
    void load(List<Filling> fillings, Targets targets);

    /** Calls back with the table that takes a stored table's rows. */
    @FunctionalInterface
    interface Targets {
        /** For tables that take them themselves. */
        Targets DIRECT = (table, fill) -> fill.accept(table.name());

        void load(StoredTable table, Consumer<TableName> fill);
    }
}
