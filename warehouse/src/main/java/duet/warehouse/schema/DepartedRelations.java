package duet.warehouse.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Relation;
import duet.warehouse.Located;
import duet.warehouse.SavedViews;
import duet.warehouse.Session;
import duet.warehouse.UserTables;
import duet.warehouse.shape.AccessRows;
import duet.warehouse.shape.Audience;
import duet.warehouse.shape.Regranting;
import duet.warehouse.shape.Relocation;
import duet.warehouse.site.Carried;
import duet.warehouse.site.FollowUps;
import duet.warehouse.site.Ledger;
import duet.warehouse.site.LedgerEntry;
import duet.warehouse.site.Quarantine;
import duet.warehouse.site.SiteClock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Follows the primary's drops and renames of tables, views and sequences that nobody enqueued. */
final class DepartedRelations {
    private final Session primary;
    private final Session standby;
    private final StandbyWriter writer;
    private final Departures departures;
    private final SyncOptions options;

    DepartedRelations(
            Session primary, Session standby, StandbyWriter writer, Departures departures, SyncOptions options) {
        this.primary = primary;
        this.standby = standby;
        this.writer = writer;
        this.departures = departures;
        this.options = options;
    }

    void follow(Set<String> sharedViews, List<AccessRows.Row> absent) {
        // A load may have brought one that is newer than the look at the primary.
        Set<TableName> back = absent.isEmpty()
                ? Set.of()
                : Located.find(primary, Lists.transform(absent, AccessRows.Row::name))
                        .keySet();
        Map<Boolean, List<AccessRows.Row>> vacant = absent.stream()
                .filter(row -> !back.contains(row.name()))
                .collect(Collectors.partitioningBy(AccessRows.Row::isTable));
        List<Change> ofTables = tables(Maps.uniqueIndex(requireNonNull(vacant.get(true)), AccessRows.Row::object));
        Map<String, AccessRows.Row> views = Maps.uniqueIndex(requireNonNull(vacant.get(false)), AccessRows.Row::object);
        Set<String> due = new TreeSet<>(
                departures.due(Carried.Kind.VIEW_OR_SEQUENCE, sharedViews, Sets.union(sharedViews, views.keySet())));
        writer.apply(ofTables);
        // One view may stand on another.
        writer.untilSettled(() -> {
            due.removeIf(writer::hasDropped);
            writer.applyOrKeep(due.stream()
                    .map(object -> drop(requireNonNull(views.get(object))))
                    .toList());
        });
    }

    private Change drop(AccessRows.Row view) {
        return departures.drop(Carried.Kind.VIEW_OR_SEQUENCE, view.object(), () -> {
            if (view.kind() == 'v') {
                SavedViews.add(
                        standby,
                        view.name().toString(),
                        standby.one(
                                "select pg_get_viewdef(?::text::regclass)",
                                row -> row.getString(1),
                                view.name().sql()),
                        SchemaSync.DROPPED);
            }
            standby.execute("drop " + (view.kind() == 'v' ? "view " : "sequence ")
                    + view.name().sql());
        });
    }

    private List<Change> tables(Map<String, AccessRows.Row> absent) {
        Map<TableName, LedgerEntry> ledger = absent.isEmpty()
                ? Map.of()
                : Maps.filterValues(
                        Ledger.newest(
                                standby,
                                absent.values().stream()
                                        .map(AccessRows.Row::name)
                                        .toList()),
                        entry -> !entry.dropped());
        Set<String> inherited = Sets.difference(
                Carried.read(standby, Carried.Kind.TABLE).entrySet().stream()
                        .filter(table -> table.getValue().isEmpty())
                        .map(Map.Entry::getKey)
                        .collect(toSet()),
                absent.keySet());
        Map<String, Duration> vacant = departures.observe(
                Carried.Kind.TABLE,
                inherited,
                absent.keySet(),
                ledger.keySet().stream().map(name -> "table " + name).collect(toSet()));
        if (vacant.isEmpty()) {
            return List.of();
        }
        Map<TableName, TableName> renames = Renames.of(primary, standby, ledger.values(), options.takes());
        Renames.successors(primary, ledger.values()).forEach(this::regrant);
        Instant now = SiteClock.now(primary);
        List<Change> changes = new ArrayList<>();
        List<Change> drops = new ArrayList<>();
        int vanished = 0;
        for (Map.Entry<String, Duration> table : vacant.entrySet()) {
            TableName name = requireNonNull(absent.get(table.getKey())).name();
            LedgerEntry entry = ledger.get(name);
            Duration age = entry == null
                    ? table.getValue()
                    : Comparators.min(table.getValue(), Duration.between(entry.snapshotAt(), now));
            TableName successor = renames.get(name);
            if (successor == null) {
                vanished += options.isDue(age.multipliedBy(2)) ? 1 : 0;
            }
            if (!options.isDue(age)) {
                writer.postpone(table.getKey());
            } else if (successor != null) {
                changes.add(rename(requireNonNull(entry), successor));
            } else {
                drops.add(putAway(name, entry));
            }
        }
        if (mayDrop(drops, vanished)) {
            changes.addAll(drops);
        }
        return changes;
    }

    private boolean mayDrop(List<Change> drops, int vanished) {
        if (!drops.isEmpty()
                && options.occasion() != SyncOptions.Occasion.RELEASE
                && SchemaSync.isLargeShare(vanished, UserTables.list(standby).size())) {
            departures.hold();
            writer.hold(Lists.transform(drops, Change::object));
        }
        return !departures.isHeld() && options.occasion() != SyncOptions.Occasion.HANDOVER;
    }

    private Change rename(LedgerEntry entry, TableName name) {
        return new Change("table " + entry.table(), "rename to " + name, List.of(() -> {
            Relocation relocation = locked(entry.table(), entry);
            standby.execute("create schema if not exists " + Sql.identifier(name.schema()));
            FollowUps.keepAcross(
                    standby,
                    relocation.relations(),
                    () -> relocation.rename(
                            name,
                            partition ->
                                    !Located.find(primary, List.of(partition)).isEmpty()));
            Ledger.add(standby, List.of(entry.vacated(), entry.renamed(name)));
        }));
    }

    /** A revoke waits neither for the rename's delay, nor for the new name to be free. */
    private void regrant(TableName name, TableName successor) {
        Streams.forEachPair(
                BriefReads.alone(standby, name, failure -> {}).stream(),
                BriefReads.alone(primary, successor, failure -> {}).stream(),
                (local, renamed) -> {
                    Relation wanted = name.schema().equals(successor.schema())
                            ? renamed
                            : Audience.of(primary, successor.schema()).confine(renamed);
                    writer.asAccess(() ->
                            writer.apply(Change.of("table " + name, new Regranting(standby).follow(local, wanted))));
                });
    }

    private Change putAway(TableName name, @Nullable LedgerEntry entry) {
        return new Change("table " + name, "put away, as the primary has dropped it", List.of(() -> {
            Quarantine.add(
                    standby,
                    new Quarantine.Kept(
                            name, locked(name, entry).putAway(), entry == null ? null : entry.snapshotAt()));
            Ledger.add(standby, entry == null ? List.of() : List.of(entry.vacated()));
        }));
    }

    private Relocation locked(TableName name, @Nullable LedgerEntry entry) {
        Relocation relocation = new Relocation(standby, name);
        LedgerEntry now = Ledger.newest(standby, List.of(name)).get(name);
        if (now != null && !now.dropped() && !now.equals(entry)) {
            throw Problem.BUSY.error(name, "it has just been loaded");
        }
        Carried.remove(standby, Carried.Kind.TABLE, List.of("table " + name));
        return relocation;
    }
}
