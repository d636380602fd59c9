package duet.sites.compare;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import duet.config.TablePatterns;
import duet.model.Evidence;
import duet.model.TableName;
import duet.model.Threads;
import duet.model.Units;
import duet.model.shape.Shape;
import duet.sites.Roles;
import duet.sites.Site;
import duet.warehouse.Session;
import duet.warehouse.Unreadable;
import duet.warehouse.UserTables;
import duet.warehouse.change.Fingerprint;
import duet.warehouse.schema.SchemaSync;
import duet.warehouse.site.Kinship;
import duet.warehouse.site.LedgerEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells how each standby's tables stand against the primary's. Asked again, it reads on a standby only what may have changed. */
public final class Comparison {
    static final int TABLES_AT_ONCE = 200;
    private static final int THREADS = 3;

    private final Roles roles;
    private final boolean hashRows;
    private Consumer<Session> guard = session -> {};
    private final Set<Settled> sameAt = ConcurrentHashMap.newKeySet();
    private @Nullable Map<TableName, LedgerEntry> assumed;

    /** A standby had a table just as the primary had it under this stamp. */
    private record Settled(String standby, TableName table, String stamp) {}

    private Comparison(Roles roles, boolean hashRows) {
        this.roles = roles;
        this.hashRows = hashRows;
    }

    /** Reads no values, and counts a table that has no fingerprint as behind. */
    public static Comparison ofFingerprints(Roles roles) {
        return new Comparison(roles, false);
    }

    public static Comparison ofRows(Roles roles) {
        return new Comparison(roles, true);
    }

    /** Compares every table that the patterns choose, and finds those that only a standby has. */
    public List<Finding> ofAll(TablePatterns patterns, IntConsumer progress) {
        return ofAll(patterns::matches, progress);
    }

    public List<Finding> ofAll(Predicate<TableName> chosen, IntConsumer progress) {
        Set<TableName> all = roles.primary().sessions().call(UserTables::list);
        Map<Site, Set<TableName>> held =
                Maps.toMap(roles.standbys(), standby -> standby.sessions().call(UserTables::list));
        if (held.values().stream().anyMatch(tables -> tables.contains(TableName.LARGE_OBJECTS))) {
            // A primary without large objects has an empty set of them.
            all.add(TableName.LARGE_OBJECTS);
        }
        List<Finding> findings = of(all.stream().filter(chosen).toList(), progress);
        for (Site standby : roles.standbys()) {
            Sets.difference(requireNonNull(held.get(standby)), all).stream()
                    .filter(chosen)
                    .forEach(table -> findings.add(new Finding(
                            table, standby.name(), Finding.Kind.ONLY_ON_STANDBY, "the primary has no such table")));
        }
        return findings;
    }

    /** Shows each session on the primary to a guard before it takes locks. */
    public Comparison guardedBy(Consumer<Session> sessionGuard) {
        guard = sessionGuard;
        return this;
    }

    /** Goes by these entries in place of the standby's own ledger. */
    public Comparison assuming(Map<TableName, LedgerEntry> ledger) {
        assumed = ledger;
        return this;
    }

    /** Reports to {@code progress} the percentage done. */
    public List<Finding> of(List<TableName> tables, IntConsumer progress) {
        ExecutorService threads = Executors.newFixedThreadPool(THREADS, Threads.named("compare"));
        try {
            List<Future<List<Finding>>> batches = Lists.partition(tables, TABLES_AT_ONCE).stream()
                    .map(some -> threads.submit(() -> compare(some)))
                    .toList();
            List<Finding> findings = new ArrayList<>();
            for (int i = 0; i < batches.size(); i++) {
                findings.addAll(Threads.await(batches.get(i)));
                progress.accept(100 * (i + 1) / batches.size());
            }
            return findings;
        } finally {
            threads.shutdownNow();
        }
    }

    private List<Finding> compare(List<TableName> tables) {
        List<Finding> findings = new ArrayList<>();
        Inspector primary = new Inspector(
                roles.primary(), hashRows ? Inspector.Depth.ROWS : Inspector.Depth.GLANCE, Map.of(), tables, guard);
        Map<TableName, Shape> shapes = Maps.transformValues(primary.inspected(), Inspector.Inspected::shape);
        Map<TableName, String> stamps =
                Map.copyOf(Maps.transformValues(primary.inspected(), Inspector.Inspected::stamp));
        for (Site site : roles.standbys()) {
            List<TableName> taken =
                    tables.stream().filter(site.config().tables()::matches).toList();
            Predicate<TableName> settled =
                    table -> sameAt.contains(new Settled(site.name(), table, stamps.getOrDefault(table, "")));
            Inspector standby = new Inspector(
                    site,
                    hashRows ? Inspector.Depth.ROWS : Inspector.Depth.FINGERPRINTS,
                    shapes,
                    taken.stream().filter(settled.negate()).toList(),
                    session -> {});
            for (TableName table : taken) {
                Finding finding = settled.test(table)
                        ? new Finding(table, site.name(), Finding.Kind.SAME, "")
                        : judge(table, site.name(), primary, standby);
                if (finding.kind() == Finding.Kind.SAME && !hashRows) {
                    sameAt.add(new Settled(site.name(), table, requireNonNull(stamps.get(table))));
                }
                findings.add(finding);
            }
        }
        return findings;
    }

    private Finding judge(TableName table, String site, Inspector primary, Inspector standby) {
        Inspector.Inspected source = primary.inspected().get(table);
        Inspector.Inspected copy = standby.inspected().get(table);
        Optional<String> unreadable = primary.whyUnreadable(table).or(() -> standby.whyUnreadable(table));
        if (source == null || unreadable.isPresent()) {
            return new Finding(
                    table,
                    site,
                    Finding.Kind.UNCHECKED,
                    unreadable.orElse(Unreadable.isStandIn(table) ? Unreadable.NAME : "it has just left the primary"));
        }
        if (copy == null) {
            return new Finding(table, site, Finding.Kind.MISSING, "the standby has no such table");
        }
        return compare(table, site, source, copy);
    }

    private Finding compare(TableName table, String site, Inspector.Inspected source, Inspector.Inspected copy) {
        LedgerEntry ledger = assumed == null ? copy.ledger() : assumed.get(table);
        boolean sourceAsDumped = ledger != null && isAsDumped(source, copy, ledger);
        boolean copyTouched = ledger != null && wasTouched(copy, ledger);
        boolean current =
                ledger != null && sourceAsDumped && same(copy.fingerprints(), ledger, LedgerEntry.Loaded::local);
        Optional<String> difference = hashRows ? difference(source, copy) : suspicion(copy, current, copyTouched);

        if (difference.isEmpty()) {
            return new Finding(table, site, Finding.Kind.SAME, "");
        }
        return new Finding(
                table,
                site,
                current || copyTouched ? Finding.Kind.DIFFERS : Finding.Kind.BEHIND,
                difference.get()
                        + (ledger == null ? "; Duet has not loaded it yet" : "; it holds version " + ledger.version()));
    }

    /** A schema sync changes the context of a standby's rows. On a former primary that was somebody else. */
    private boolean wasTouched(Inspector.Inspected copy, LedgerEntry ledger) {
        if (!ledger.isEvidence() || copy.fingerprints().contains("")) {
            return false;
        }
        return assumed != null
                ? !same(copy.fingerprints(), ledger, LedgerEntry.Loaded::local)
                : !withoutContext(copy.fingerprints().stream())
                        .equals(withoutContext(ledger.parts().stream().map(LedgerEntry.Loaded::local)));
    }

    private static List<String> withoutContext(Stream<@Nullable String> fingerprints) {
        return fingerprints
                .map(text -> Fingerprint.parse(text).orElseThrow().withoutContext())
                .sorted()
                .toList();
    }

    private boolean isAsDumped(Inspector.Inspected source, Inspector.Inspected copy, LedgerEntry ledger) {
        return ledger.version().epoch() == roles.epoch()
                && (copy.agrees() || !SchemaSync.hasSetAsideSomethingOf(copy.shape()))
                && (ledger.shape().equals(Kinship.UNKNOWN_SHAPE)
                        ? copy.agrees()
                        : ledger.shape().equals(Evidence.digestOf(source.shape())))
                && same(source.fingerprints(), ledger, LedgerEntry.Loaded::source);
    }

    private static boolean same(
            List<String> fingerprints, LedgerEntry ledger, Function<LedgerEntry.Loaded, @Nullable String> recorded) {
        return HashMultiset.create(fingerprints)
                .equals(HashMultiset.create(ledger.parts().stream()
                        .map(part -> requireNonNullElse(recorded.apply(part), "none"))
                        .toList()));
    }

    private static Optional<String> suspicion(Inspector.Inspected copy, boolean current, boolean copyTouched) {
        if (copyTouched || (current && !copy.agrees())) {
            return Optional.of("it was changed on the standby");
        }
        return current ? Optional.empty() : Optional.of("it may have changed on the primary");
    }

    private static Optional<String> difference(Inspector.Inspected source, Inspector.Inspected copy) {
        Optional<String> inCatalog = Sets.union(
                        source.catalog().keySet(), copy.catalog().keySet())
                .stream()
                .filter(key -> !Objects.equals(
                        source.catalog().get(key), copy.catalog().get(key)))
                .findFirst();
        if (inCatalog.isPresent() || !copy.agrees()) {
            return Optional.of("the definitions differ"
                    + inCatalog.map(key -> " in " + key).orElse(""));
        }
        if (!source.hashes().keySet().equals(copy.hashes().keySet())) {
            return Optional.of("it has other large objects than the primary");
        }

        return Maps.difference(source.hashes(), copy.hashes()).entriesDiffering().entrySet().stream()
                .findFirst()
                .map(part -> {
                    long there = requireNonNull(part.getValue().leftValue()).rows();
                    long here = requireNonNull(part.getValue().rightValue()).rows();
                    return (part.getKey().equals(source.shape().name()) ? "it" : part.getKey()) + " has "
                            + Units.count(here, "row")
                            + (here == there
                                    ? " like the primary, but with other values"
                                    : ", the primary has " + Units.count(there));
                });
    }
}
