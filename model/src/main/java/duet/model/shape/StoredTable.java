package duet.model.shape;

import duet.model.TableName;
import java.util.List;

/**
 * A physical table whose rows are copied.
 *
 * @param columns what COPY lists: all that are stored, and possibly none at all
 * @param generates whether one of them is a generated column
 * @param segments how many segments the table spans, or 0 on PostgreSQL
 */
public record StoredTable(
        TableName name, List<String> columns, boolean generates, Storage storage, Placement placement, int segments) {
    public StoredTable {
        columns = List.copyOf(columns);
    }

    /** As a version has it, which may lack the generated columns. */
    public StoredTable withColumns(List<String> copied) {
        return new StoredTable(name, copied, generates, storage, placement, segments);
    }
}
