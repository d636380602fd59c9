package duet.state;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import duet.backup.Backup;
import duet.backup.DumpOrder;
import duet.model.Drop;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.VersionId;
import duet.schedule.Batch;
import duet.schedule.Task;
import duet.warehouse.site.RequestQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Works out from their requests what claimed dumps must do. */
public final class DumpOrders {
    private final StateDatabase state;

    private record Wish(
            long task,
            UUID request,
            List<String> tables,
            boolean drop,
            String requestedBy,
            Instant enqueuedAt,
            @Nullable String run,
            boolean full,
            boolean released,
            List<String> destinations,
            List<String> missed) {
        boolean unattended() {
            return RequestQueue.isUnattended(run);
        }

        boolean isGuarded() {
            return RequestQueue.WATCHED.equals(run) && !released;
        }

        boolean forAnArchive() {
            return RequestQueue.archiveOf(run).isPresent();
        }
    }

    /**
     * What became of the tables' earlier versions.
     *
     * @param runs by table, those that its next version must wait for
     * @param floors the fewest rows with which each is copied unasked
     * @param beforePromotion those that a destination last got from an earlier primary
     */
    private record Known(
            EarlierVersions versions,
            SetMultimap<String, UUID> runs,
            Map<String, Long> floors,
            Set<String> beforePromotion) {}

    public DumpOrders(StateDatabase state) {
        this.state = state;
    }

    /** {@code exists} asks the primary. */
    public List<DumpOrder> of(Batch batch, long epoch, Duration rebuildWait, Predicate<TableName> exists) {
        return state.read(db -> {
            ListMultimap<Long, Wish> wishes = Multimaps.index(wishes(db, batch), Wish::task);
            Known known = new Known(
                    new EarlierVersions(db, batch.tables(), epoch),
                    Runs.holding(db, batch.tables()),
                    wishes.values().stream().anyMatch(Wish::isGuarded) ? floors(db, batch) : Map.of(),
                    db.createQuery(
                                    "select table_name from delivered where table_name = any (:tables) and epoch < :epoch")
                            .bindArray("tables", TableName.class, batch.tables())
                            .bind("epoch", epoch)
                            .mapTo(String.class)
                            .set());
            return batch.units().stream()
                    .map(unit -> order(
                            unit,
                            unit.stream()
                                    .flatMap(task -> wishes.get(task.id()).stream())
                                    .sorted(comparing(Wish::enqueuedAt))
                                    .toList(),
                            known,
                            rebuildWait,
                            exists))
                    .toList();
        });
    }

    /** The standbys that wait for this dump, and have neither trouble, nor large work, nor a version of its tables to load first. */
    public List<String> idleDestinations(Batch batch) {
        return state.read(db -> db.createQuery("""
   select destination from need where task = any (:ids)
   except select destination from pause
   except select destination from task
          where stage = 'ARCHIVE' or tables && :tables or bytes > :large or problem = 'UNAVAILABLE'""")
                .bindArray("ids", Long.class, Lists.transform(batch.tasks(), Task::id))
                .bindArray("tables", TableName.class, batch.tables())
                .bind("large", Backup.BATCH_BYTES)
                .mapTo(String.class)
                .list());
    }

    /**
     * Of a drop and a copy of the same table, the later request decides. One that only completes an archive gives way to
     * any other, and its drop to a table that has come back.
     */
    private static DumpOrder order(
            List<Task> unit, List<Wish> oldestFirst, Known known, Duration rebuildWait, Predicate<TableName> exists) {

        Map<String, Wish> latest = new HashMap<>();
        oldestFirst.stream()
                .sorted(comparing(wish -> !wish.forAnArchive()))
                .forEach(wish -> wish.tables().forEach(table -> latest.put(table, wish)));
        List<TableName> copies = new ArrayList<>();
        List<Drop> drops = new ArrayList<>();
        for (TableName table : Batch.tablesOf(unit)) {
            Wish wish = latest.get(table.toString());
            if (wish != null && wish.drop() && !(wish.forAnArchive() && exists.test(table))) {
                drops.add(new Drop(table, wish.requestedBy()));
            } else {
                copies.add(table);
            }
        }
        Set<String> destinations = oldestFirst.stream()
                .flatMap(wish -> wish.destinations().stream())
                .collect(toSet());
        EarlierVersions.Usable usable = oldestFirst.stream().anyMatch(Wish::full)
                ? EarlierVersions.Usable.NOTHING
                : known.versions().usable(copies, destinations);
        // Nobody ever vouches for the tables of a seeding, and an empty one must not hold it up if it replaces no rows.
        Predicate<TableName> harmless = table -> oldestFirst.stream()
                        .filter(wish -> wish.tables().contains(table.toString()))
                        .allMatch(wish -> wish.unattended() && !wish.forAnArchive())
                && !known.beforePromotion().contains(table.toString())
                && destinations.stream()
                        .flatMap(destination -> known.versions().delivered(table, destination))
                        .allMatch(dump -> dump.rows() == 0);
        boolean patient = !rebuildWait.isZero()
                && unit.stream().noneMatch(task -> task.troubles().hasHad(Problem.REBUILDING, rebuildWait));

        return new DumpOrder(
                copies,
                drops,
                oldestFirst.stream().map(Wish::request).distinct().toList(),
                oldestFirst.stream()
                        .flatMap(wish -> wish.missed().stream())
                        .distinct()
                        .map(VersionId::parse)
                        .sorted()
                        .toList(),
                patient ? copies.stream().filter(harmless.negate()).toList() : List.of(),
                usable.byFingerprint(),
                usable.bases(),
                Batch.tablesOf(unit).stream()
                        .flatMap(table -> known.runs().get(table.toString()).stream())
                        .distinct()
                        .sorted()
                        .toList(),
                floorsOf(copies, oldestFirst, known));
    }

    /** Any other request for a table vouches for it. */
    private static Map<TableName, Long> floorsOf(List<TableName> tables, List<Wish> wishes, Known known) {
        return tables.stream()
                .filter(table -> wishes.stream()
                        .filter(wish -> wish.tables().contains(table.toString()))
                        .map(Wish::isGuarded)
                        .distinct()
                        .toList()
                        .equals(List.of(true)))
                .collect(toMap(table -> table, table -> known.floors().getOrDefault(table.toString(), 0L)));
    }

    private static Map<String, Long> floors(Handle db, Batch batch) {
        return db.createQuery("select table_name, floor from watched where table_name = any (:tables) and floor > 0")
                .bindArray("tables", TableName.class, batch.tables())
                .map((row, context) -> Map.entry(row.getString(1), row.getLong(2)))
                .collectToMap(Map.Entry::getKey, Map.Entry::getValue);
    }

    private static List<Wish> wishes(Handle db, Batch batch) {
        return db.createQuery("""
                select t.id as task, r.id, r.tables, r.is_drop, r.requested_by, r.run, r.enqueued_at, r.full_copy or t.full_copy as full_copy, t.released, t.missed,
                       array_agg(n.destination) as destinations
                from task t join need n on n.task = t.id join request r on r.id = n.request
                where t.id = any (:ids) group by t.id, r.id""")
                .bindArray("ids", Long.class, Lists.transform(batch.tasks(), Task::id))
                .map((row, context) -> new Wish(
                        row.getLong("task"),
                        row.getObject("id", UUID.class),
                        Columns.texts(row, "tables"),
                        row.getBoolean("is_drop"),
                        row.getString("requested_by"),
                        requireNonNull(Columns.instant(row, "enqueued_at")),
                        row.getString("run"),
                        row.getBoolean("full_copy"),
                        row.getBoolean("released"),
                        Columns.texts(row, "destinations"),
                        Columns.texts(row, "missed")))
                .list();
    }
}
