package duet.restore;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Streams;
import duet.formats.Filling;
import duet.formats.Loader;
import duet.formats.Supply;
import duet.model.Format;
import duet.model.Manifest;
import duet.model.Part;
import duet.model.Piece;
import duet.model.Problem;
import duet.model.TableDump;
import duet.model.TableName;
import duet.model.shape.Relation;
import duet.model.shape.Storage;
import duet.model.shape.StoredTable;
import duet.warehouse.Session;
import duet.warehouse.change.Compaction;
import duet.warehouse.change.Fingerprints;
import duet.warehouse.change.Physical;
import duet.warehouse.change.TypeStamps;
import duet.warehouse.load.Emptying;
import duet.warehouse.load.OlderSnapshots;
import duet.warehouse.load.Tending;
import duet.warehouse.shape.Reshaping;
import duet.warehouse.site.LedgerEntry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Replaces the rows of locked tables in the way under which no reader sees them empty or mixed. */
final class Replacement {
    /** Of {@code small_table}: fewer rows do not pay for the statements. */
    private static final int LEAST_SHARE_FOR_LATE_INDEXES = 4;

    private final Session session;
    private final Supply supply;
    private final Function<Format, Loader> loaders;
    private final OlderSnapshots readers;
    private final Reshaping reshaping;
    private final boolean nullsInDomains;
    private final long smallTableBytes;
    private final List<String> notes = new ArrayList<>();
    private final List<Filling> fillings = new ArrayList<>();
    private final List<Filling> truncated = new ArrayList<>();
    private final List<Filling> deleted = new ArrayList<>();
    private final Set<TableName> appended = new HashSet<>();
    private final Map<TableName, String> fingerprints = new HashMap<>();
    private final Map<TableName, String> compacted = new HashMap<>();

    Replacement(Session session, Load load, Reshaping reshaping) {
        this.session = session;
        this.supply = load.supply();
        this.loaders = load.loaders();
        this.readers = load.readers();
        this.reshaping = reshaping;
        this.nullsInDomains = load.nullsInDomains();
        smallTableBytes = load.place().smallTableBytes();
    }

    void run(List<Arrival> arrivals, Map<TableName, LedgerEntry> ledger) {
        List<StoredTable> existing = arrivals.stream()
                .flatMap(arrival -> arrival.table().shape().storedTables().stream())
                .filter(table -> !reshaping.created().contains(table.name()))
                .toList();
        Supplier<List<Long>> referred = Emptying.referencedByForeignKeys(session, existing);
        Map<TableName, Physical> physical = Physical.read(session, existing);
        // The size of an open slice is unknown, and only the job's limit applies.
        session.allowTimeFor(Physical.bytes(physical.values())
                + arrivals.stream()
                        .flatMap(arrival -> arrival.table().pieces())
                        .mapToLong(piece -> piece.isOpen() ? 1L << 40 : piece.rawBytes())
                        .sum());
        fingerprints.putAll(Fingerprints.of(session, buildingOnEarlierRows(arrivals, physical, ledger)));
        compacted.putAll(Compaction.earlierFingerprints(session, physical, fingerprints, ledger.values()));
        requireSameTypes(arrivals);
        Set<Long> referenced = Set.copyOf(referred.get());
        // The versions of runs appear as one.
        Multimaps.index(
                        arrivals,
                        arrival -> Optional.of(arrival.version())
                                .filter(version -> version.runs().isEmpty())
                                .map(Manifest::folder))
                .asMap()
                .values()
                .forEach(together -> plan(together, ledger, physical, referenced));
        if (fillings.isEmpty()) {
            return;
        }
        Emptying.truncate(
                session,
                Lists.transform(truncated, Filling::root),
                Lists.transform(names(truncated), table -> requireNonNull(physical.get(table))));
        // Rows that a chain has lost on the way need not meet today's domains.
        boolean anyValues =
                nullsInDomains || (supply.hasEveryChunk() && fillings.stream().anyMatch(Filling::removesRows));
        reshaping.withLateIndexes(
                worthLateIndexes(physical),
                () -> reshaping.withoutRestraints(
                        Lists.transform(fillings, Filling::table), anyValues, () -> fill(physical)));
    }

    private void fill(Map<TableName, Physical> physical) {
        names(deleted).forEach(table -> Emptying.delete(session, requireNonNull(physical.get(table))));
        Multimaps.index(fillings, filling -> loaders.apply(filling.format()))
                .asMap()
                .forEach((loader, own) -> loader.load(List.copyOf(own), reshaping::load));
    }

    /** Readers of any other table go on using its indexes meanwhile. Users' functions are confined only where rows are written. */
    private List<TableName> worthLateIndexes(Map<TableName, Physical> physical) {
        return names(truncated.stream()
                .filter(filling -> filling.table().storage() == Storage.HEAP
                        && (filling.isOpen() || filling.rawBytes() >= smallTableBytes / LEAST_SHARE_FOR_LATE_INDEXES)
                        && !requireNonNull(physical.get(filling.table().name()))
                                .reader()
                                .hasCode())
                .toList());
    }

    List<String> notes() {
        return notes;
    }

    /** An archived version may well be older than a type, and is still wanted. */
    private void requireSameTypes(List<Arrival> arrivals) {
        TypeStamps types = new TypeStamps(session);
        for (Arrival arrival : arrivals) {
            // The leaves of a table have the same types.
            Part part = Iterables.getFirst(arrival.table().parts(), null);
            if (part != null && part.types() != null) {
                session.guard().ifPresent(Session.Guard::expectCode);
                Physical here = Iterables.getOnlyElement(Physical.read(
                                session, arrival.table().shape().storedTables().subList(0, 1))
                        .values());
                String difference = "a composite, domain or range type of its columns is defined otherwise on "
                        + session.label() + " than it was when its rows were dumped";
                boolean differs = !part.types().equals(types.makeUpOf(requireNonNull(here)));
                if (differs && !supply.hasEveryChunk()) {
                    throw Problem.MISSING_PREREQUISITE.error(arrival.table().name(), difference);
                }
                if (differs) {
                    notes.add(arrival.table().name() + ": " + difference + ". Check its values.");
                }
            }
        }
    }

    /** The fingerprints to record. Taken last, since finishing a shape can rewrite a table. */
    Map<TableName, String> fingerprints(List<Arrival> arrivals) {
        names(fillings).forEach(fingerprints::remove);
        List<StoredTable> unknown = arrivals.stream()
                .flatMap(arrival -> arrival.table().shape().storedTables().stream())
                .filter(table -> !fingerprints.containsKey(table.name()))
                .toList();
        fingerprints.putAll(
                Fingerprints.of(session, Physical.read(session, unknown).values()));
        return fingerprints;
    }

    List<TableName> loaded() {
        return names(fillings);
    }

    List<TableName> leftWithDeadRows() {
        return names(Stream.concat(deleted.stream(), fillings.stream().filter(Filling::removesRows))
                .toList());
    }

    private List<Physical> buildingOnEarlierRows(
            List<Arrival> arrivals, Map<TableName, Physical> physical, Map<TableName, LedgerEntry> ledger) {
        return arrivals.stream()
                .flatMap(arrival -> arrival.table().parts().stream()
                        .filter(part -> supply.hasEveryChunk()
                                ? ledger.containsKey(arrival.table().name())
                                : part.slices().isEmpty()
                                        || part.fresh().size() < part.slices().size()))
                .flatMap(part -> Stream.ofNullable(physical.get(part.table())))
                .toList();
    }

    /**
     * Frozen rows show in every snapshot, and other rows only in later ones. So that an old snapshot does not see a
     * mixture, a version's tables are either all truncated or all deleted from.
     */
    private void plan(
            Collection<Arrival> together,
            Map<TableName, LedgerEntry> ledger,
            Map<TableName, Physical> physical,
            Set<Long> referenced) {
        List<Filling> planned = together.stream()
                .flatMap(arrival -> lacking(arrival, ledger.get(arrival.table().name())).stream())
                .toList();
        boolean truncate = planned.stream()
                .allMatch(filling ->
                        mayTruncate(filling, physical.get(filling.table().name()), referenced));
        Set<TableName> rebuilt = together.stream()
                .map(Arrival::table)
                .filter(table -> table.parts().stream().noneMatch(part -> physical.containsKey(part.table())))
                .map(TableDump::name)
                .collect(toSet());
        int first = fillings.size();
        for (Filling filling : planned) {
            boolean isNew = !physical.containsKey(filling.table().name());
            if (!isNew
                    && !appended.contains(filling.table().name())
                    && !filling.table().storage().isStaged()) {
                (truncate ? truncated : deleted).add(filling);
            }
            // A table that was rebuilt whole has no old rows for an old snapshot to see instead.
            boolean freeze = (truncate || rebuilt.contains(filling.root())) && canFreeze(filling);
            fillings.add(freeze ? filling.frozen() : filling);
        }
        if (showsOlderSnapshotsNeitherVersion(together, fillings.subList(first, fillings.size()), rebuilt)) {
            readers.expose(
                    together.stream().map(arrival -> arrival.table().name()).toList());
        }
    }

    /**
     * An older snapshot sees frozen rows and new definitions at once, and other rows never. So it sees the new version if all
     * rows are frozen, and the old one if none are and all the old rows are still there.
     */
    private boolean showsOlderSnapshotsNeitherVersion(
            Collection<Arrival> together, List<Filling> planned, Set<TableName> rebuilt) {
        Set<TableName> frozenViews = together.stream()
                .map(arrival -> arrival.table().shape().root())
                .filter(root -> root.kind() == Relation.Kind.MATERIALIZED_VIEW && !root.isAppendOptimized())
                .map(Relation::name)
                .collect(toSet());
        Set<TableName> emptied = Set.copyOf(names(truncated));
        Predicate<Filling> frozen = filling -> filling.freeze() || frozenViews.contains(filling.root());
        boolean someRowsUnseen = planned.stream()
                .filter(frozen.negate())
                .anyMatch(filling -> !filling.slices().isEmpty()
                        || !reshaping.created().contains(filling.table().name()));
        boolean someOldRowsGone = together.stream()
                        .anyMatch(arrival ->
                                reshaping.reduced().contains(arrival.table().name()))
                || planned.stream()
                        .anyMatch(filling -> frozen.test(filling)
                                || rebuilt.contains(filling.root())
                                || emptied.contains(filling.table().name())
                                || filling.table().storage() == Storage.MATERIALIZED_VIEW);
        return someRowsUnseen && someOldRowsGone;
    }

    private List<Filling> lacking(Arrival arrival, @Nullable LedgerEntry entry) {
        List<Filling> lacking = new ArrayList<>();
        TableName root = arrival.table().name();
        Streams.forEachPair(
                arrival.table().shape().relations().stream().filter(Relation::holdsRows),
                arrival.table().parts().stream(),
                (relation, part) -> {
                    OptionalInt kept = slicesKept(entry, part);
                    List<Piece> slices =
                            part.slices().subList(kept.orElse(0), part.slices().size());
                    if (!slices.stream().allMatch(supply::has)) {
                        throw Problem.INCOMPLETE.error(
                                root,
                                session.label() + " no longer has the rows of " + part.table()
                                        + " that this version builds on");
                    }
                    if ((kept.isEmpty() || !slices.isEmpty()) && !(part.format() instanceof Format.Untouched)) {
                        lacking.add(new Filling(
                                root,
                                relation,
                                relation.stored().orElseThrow().withColumns(part.columns()),
                                part.format(),
                                slices,
                                arrival.version().source().segments(),
                                false));
                        kept.ifPresent(count -> appended.add(relation.name()));
                    }
                });
        return lacking;
    }

    /** How many of a part's slices the table here holds, untouched. Empty if it must be loaded anew. */
    private OptionalInt slicesKept(@Nullable LedgerEntry entry, Part part) {
        String local = compacted.getOrDefault(part.table(), fingerprints.get(part.table()));
        return entry == null || local == null
                ? OptionalInt.empty()
                : entry.parts().stream()
                        .filter(loaded -> local.equals(loaded.local()) && loaded.begins(part))
                        .mapToInt(LedgerEntry.Loaded::slices)
                        .filter(kept -> !part.format()
                                .undoesSomeOf(part.slices()
                                        .subList(kept, part.slices().size())))
                        .findFirst();
    }

    private boolean mayTruncate(Filling filling, @Nullable Physical old, Set<Long> referenced) {
        return !appended.contains(filling.table().name())
                && (old == null
                        || filling.table().storage() == Storage.MATERIALIZED_VIEW
                        || ((canFreeze(filling) || Tending.cannotCompact(old)) && !referenced.contains(old.oid())));
    }

    private boolean canFreeze(Filling filling) {
        return loaders.apply(filling.format()).canFreeze(filling);
    }

    private static List<TableName> names(List<Filling> some) {
        return some.stream().map(filling -> filling.table().name()).toList();
    }
}
