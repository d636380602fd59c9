package duet.model.shape;

import duet.model.TableName;
import java.util.List;

/**
 * A physical table whose rows are copied.
 *
 * @param columns what COPY lists: no generated or dropped columns, and possibly none at all
 * @param segments how many segments the table spans, or 0 on PostgreSQL
 */
public record StoredTable(TableName name, List<String> columns, Storage storage, Placement placement, int segments) {
    public StoredTable {
        columns = List.copyOf(columns);
    }
}
