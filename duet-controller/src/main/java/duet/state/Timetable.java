package duet.state;

import duet.model.TableName;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;

/** The work that waits for a quiet moment or a time of day. */
public final class Timetable {
    private static final int HISTORY_DAYS = 35;

    private final StateDatabase state;

    /** A loaded table that wants ANALYZE, and VACUUM if it has dead rows. */
    public record Upkeep(TableName table, boolean vacuum) {}

    public Timetable(StateDatabase state) {
        this.state = state;
    }

    public void wantUpkeep(String site, Collection<TableName> toAnalyze, Collection<TableName> toVacuum) {
        state.write(db -> db.createUpdate("""
                insert into upkeep select :site, name, name = any (:vacuum) from unnest(:analyze) name
                on conflict (site, table_name) do update set vacuum = upkeep.vacuum or excluded.vacuum""")
                .bind("site", site)
                .bindArray("analyze", TableName.class, toAnalyze)
                .bindArray("vacuum", TableName.class, toVacuum)
                .execute());
    }

    /** Takes the next table off the list, if no table is on its way to the site or it has waited ten minutes. */
    public Optional<Upkeep> takeUpkeep(String site) {
        return state.change(db -> db.createQuery("""
                delete from upkeep where site = :site and table_name = (
                    select table_name from upkeep
                    where site = :site and since < now() - case when exists (
                        select from task where state = 'RUNNING' and destination in ('', :site)) then interval '10 min' else interval '5 s' end
                    limit 1)
                returning table_name, vacuum""")
                .bind("site", site)
                .map((row, context) -> new Upkeep(TableName.parse(row.getString(1)), row.getBoolean(2)))
                .findOne());
    }

    /** Whether a period has passed since a chore last ran or, if it never has, since it was first asked about. */
    public boolean isDue(String chore, Duration period) {
        return state.change(db -> {
            db.execute("insert into schedule values (?, now()) on conflict do nothing", chore);
            return db.select(
                            "select ran_at <= now() - ? * interval '1 ms' from schedule where chore = ?",
                            period.toMillis(),
                            chore)
                    .mapTo(Boolean.class)
                    .one();
        });
    }

    public void ran(String chore) {
        state.write(db -> db.execute("update schedule set ran_at = now() where chore = ?", chore));
    }

    public void recordSize(String archive, long bytes) {
        state.write(db -> db.execute(
                "insert into archive_size values (?, ?) on conflict (archive) do update set bytes = excluded.bytes",
                archive,
                bytes));
    }

    public void forgetTheDistantPast() {
        state.write(db -> {
            db.execute("delete from step where finished_at < now() - ? * interval '1 day'", HISTORY_DAYS);
            db.execute("delete from request where pruned and enqueued_at < now() - ? * interval '1 day'", HISTORY_DAYS);
            db.execute("delete from notice where since < now() - ? * interval '1 day'", HISTORY_DAYS);
            db.execute("""
                    delete from version v
                    where not exists (select from task where folder = v.folder) and not exists (select from delivered where folder = v.folder)
                      and not exists (select from request where id = any (v.requests) and not pruned)""");
        });
    }
}
