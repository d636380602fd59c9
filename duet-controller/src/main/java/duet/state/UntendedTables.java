package duet.state;

import duet.model.TableName;
import java.util.Collection;
import java.util.Optional;

/** The loaded tables that wait for a quiet moment to be analyzed. */
public final class UntendedTables {
    private final StateDatabase state;

    /** A table that wants ANALYZE, and VACUUM if it has dead rows. */
    public record Entry(TableName table, boolean vacuum) {}

    public UntendedTables(StateDatabase state) {
        this.state = state;
    }

    public void add(String site, Collection<TableName> toAnalyze, Collection<TableName> toVacuum) {
        state.write(db -> db.createUpdate("""
                insert into upkeep select :site, name, name = any (:vacuum) from unnest(:analyze) name
                on conflict (site, table_name) do update set vacuum = upkeep.vacuum or excluded.vacuum""")
                .bind("site", site)
                .bindArray("analyze", TableName.class, toAnalyze)
                .bindArray("vacuum", TableName.class, toVacuum)
                .execute());
    }

    /** Takes the next table off the list, if no table is on its way to the site or it has waited ten minutes. */
    public Optional<Entry> take(String site) {
        return state.change(db -> db.createQuery("""
                delete from upkeep where site = :site and table_name = (
                    select table_name from upkeep
                    where site = :site and since < state_now() - case when exists (
                        select from task where state = 'RUNNING' and destination in ('', :site)) then interval '10 min' else interval '5 s' end
                    limit 1)
                returning table_name, vacuum""")
                .bind("site", site)
                .map((row, context) -> new Entry(TableName.parse(row.getString(1)), row.getBoolean(2)))
                .findOne());
    }
}
