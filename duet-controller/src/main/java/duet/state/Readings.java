package duet.state;

import duet.model.Json;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/** Figures that the controller measures, for the status, the metrics and the alerts. Times are seconds since 1970. */
public final class Readings {
    public static final String UNPROTECTED = "unprotected tables";
    public static final String PROMOTED_AT = "promoted at";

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
