package duet.state;

import duet.model.TableName;
import duet.warehouse.Cells;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * Where one table stands. It is the JSON of `duet status TABLE`.
 *
 * @param sweptAt when its fingerprint was last compared with its copies'
 */
public record TableStatus(
        TableName table, boolean watched, @Nullable Instant sweptAt, List<Held> destinations) {
    private static final int MOST_HOLDUPS = 5;

    /** What one destination holds, as far as this state database has seen, and why that is not the table as it is now. */
    public record Held(
            String name, @Nullable String version, @Nullable Instant snapshotAt, List<Status.Holdup> holdups) {}

    public static TableStatus of(StateDatabase state, TableName table, List<String> destinations) {
        return state.read(db -> {
            List<Optional<Instant>> swept = db.select(
                            "select swept_at from watched where table_name = ? and stamp is not null", table.toString())
                    .map((row, context) -> Optional.ofNullable(Columns.instant(row, "swept_at")))
                    .list();
            return new TableStatus(
                    table,
                    !swept.isEmpty(),
                    swept.stream().flatMap(Optional::stream).findAny().orElse(null),
                    destinations.stream()
                            .map(destination -> held(db, table, destination))
                            .toList());
        });
    }

    public boolean isKnown() {
        return watched
                || destinations.stream()
                        .anyMatch(held ->
                                held.version() != null || !held.holdups().isEmpty());
    }

    private static Held held(Handle db, TableName table, String destination) {
        List<Status.Holdup> holdups = Holdups.of(db, destination, Optional.of(table), MOST_HOLDUPS);
        return db.select(
                        "select v.epoch || '.' || v.sequence, snapshot_at from delivered join version v using (folder) where table_name = ? and destination = ?",
                        table.toString(),
                        destination)
                .map((row, context) -> new Held(destination, row.getString(1), Cells.instant(row, 2), holdups))
                .findOne()
                .orElse(new Held(destination, null, null, holdups));
    }
}
