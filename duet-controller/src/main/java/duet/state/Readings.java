package duet.state;

import duet.model.Json;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** Figures that the controller measures, for the status, the metrics and the alerts. Times are seconds since 1970. */
public final class Readings {
    /** The last count of the unprotected tables. */
    public static final String COUNTED_AT = "counted at";

    public static final String PROMOTED_AT = "promoted at";

    /** The last look at the primary's counters. */
    public static final String LOOKED_AT = "looked at";

    /** The ends of the last verify of all tables that found no damage, and of the last drill that was ready. */
    public static final String VERIFIED_AT = "verified at";

    public static final String DRILLED_AT = "drilled at";

    /** How many tables the scheduled verify has been through, in the order of their names. */
    public static final String VERIFIED_TABLES = "verified tables";

    /** The most that any run has taken of a standby. */
    public static final String RUN_LOCKS = "locks of a run";

    public static final String RUN_APPEND_OPTIMIZED = "append-optimized tables of a run";
    public static final String RUN_BYTES = "bytes of a run";

    static final String WATCHED_EPOCH = "watched epoch";

    /** With an archive's name. */
    public static final String POINT_AT = "restore point in ";

    static final String SKIPPED_BYTES = "skipped bytes";

    private final StateDatabase state;

    public Readings(StateDatabase state) {
        this.state = state;
    }

    public void record(String name, long value) {
        state.write(db -> db.execute(
                "insert into reading values (?, ?) on conflict (name) do update set value = excluded.value",
                name,
                value));
    }

    public void recordAtLeast(String name, long value) {
        state.write(db -> db.execute(
                "insert into reading values (?, ?) on conflict (name) do update set value = greatest(reading.value, excluded.value)",
                name,
                value));
    }

    public void forget(String name) {
        state.write(db -> db.execute("delete from reading where name = ?", name));
    }

    public Map<String, Long> all() {
        return state.read(db -> all(db));
    }

    public Optional<Long> find(String name) {
        return Optional.ofNullable(all().get(name));
    }

    /** What a site's spools can hold, once that has been measured. */
    public Optional<Long> spoolCapacity(String site) {
        return state.read(db -> spools(db, List.of(site))).stream()
                .map(spool -> spool.usedBytes() + spool.freeBytes())
                .reduce(Long::sum);
    }

    public void recordUnprotectedDatabases(List<String> names) {
        state.write(db -> db.createUpdate("update controller set unprotected_databases = :names")
                .bindArray("names", String.class, names)
                .execute());
    }

    public List<String> unprotectedDatabases() {
        return state.read(db -> unprotectedDatabases(db));
    }

    static List<String> unprotectedDatabases(Handle db) {
        return db.select("select unnest(unprotected_databases) from controller")
                .mapTo(String.class)
                .list();
    }

    public void recordArchiveSize(String archive, long bytes) {
        state.write(db -> db.execute(
                "insert into archive_size values (?, ?) on conflict (archive) do update set bytes = excluded.bytes",
                archive,
                bytes));
    }

    /** Replaces what is known of a site's spools. */
    public void recordSpools(String site, List<Status.Spool> spools) {
        state.write(db -> {
            db.execute("delete from spool where site = ?", site);
            db.execute(
                    "insert into spool select site, host, used_bytes, free_bytes from json_to_recordset(?::json) s (site text, host text, used_bytes bigint, free_bytes bigint)",
                    Json.write(spools));
        });
    }

    static void add(Handle db, String name, long amount) {
        db.execute(
                "insert into reading values (?, ?) on conflict (name) do update set value = reading.value + excluded.value",
                name,
                amount);
    }

    static Map<String, Long> all(Handle db) {
        return db.createQuery("select name, value from reading")
                .map((row, context) -> Map.entry(row.getString(1), row.getLong(2)))
                .collectToMap(Map.Entry::getKey, Map.Entry::getValue);
    }

    static List<Status.Spool> spools(Handle db, Collection<String> sites) {
        return db.createQuery("select site, host, used, room from spool where site = any (:sites) order by 1, 2")
                .bindArray("sites", String.class, List.copyOf(sites))
                .map((row, context) ->
                        new Status.Spool(row.getString(1), row.getString(2), row.getLong(3), row.getLong(4)))
                .list();
    }
}
