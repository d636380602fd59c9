package duet.operations.restore;

import duet.model.TableName;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to restore.
 *
 * @param tables empty for a schema or the whole warehouse
 * @param at {@link Instant#MAX} for the newest versions
 * @param point the name of a restore point, which takes the place of the time
 * @param as another name for the one table, or for the schema
 * @param seed whether a standby is to take the tables as its own copies of the primary's
 * @param archivesReplaced whether rows that it replaces on the primary are archived first
 */
public record RestoreOrder(
        List<TableName> tables,
        @Nullable String schema,
        Instant at,
        @Nullable String point,
        @Nullable String as,
        boolean seed,
        boolean archivesReplaced) {
    /** The newest version of a table, under another name. */
    public static RestoreOrder copyOf(TableName table, TableName as) {
        return new RestoreOrder(List.of(table), null, Instant.MAX, null, as.toString(), false, true);
    }

    TableName targetOf(TableName table) {
        if (as == null) {
            return table;
        }
        return schema == null ? TableName.parse(as) : new TableName(TableName.parseSchema(as), table.name());
    }
}
