package duet.state;

import duet.model.TableName;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/** The state's part in analyzing loaded tables. The list of them is in each site. */
public final class UntendedTables {
    private final StateDatabase state;

    public UntendedTables(StateDatabase state) {
        this.state = state;
    }

    /** Whether a table is on its way to the site. */
    public boolean mustWait(String site) {
        return state.read(db -> db.select(
                        "select exists (select from task where state = 'RUNNING' and destination in ('', ?))", site)
                .mapTo(Boolean.class)
                .one());
    }

    /** Passes on the list that an earlier release kept here, each table with whether it wants VACUUM too. */
    public void handOver(String site, Consumer<Map<TableName, Boolean>> heir) {
        Map<TableName, Boolean> tables = new LinkedHashMap<>();
        state.read(db -> db.select("select table_name, vacuum from old_upkeep where site = ?", site)
                        .map((row, context) -> Map.entry(TableName.parse(row.getString(1)), row.getBoolean(2)))
                        .list())
                .forEach(table -> tables.put(table.getKey(), table.getValue()));
        if (!tables.isEmpty()) {
            heir.accept(tables);
            state.write(db -> db.execute("delete from old_upkeep where site = ?", site));
        }
    }
}
