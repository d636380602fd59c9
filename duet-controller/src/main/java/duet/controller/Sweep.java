package duet.controller;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import duet.config.Policies;
import duet.model.Evidence;
import duet.model.TableName;
import duet.sites.Attempt;
import duet.sites.Census;
import duet.sites.Roles;
import duet.sites.Site;
import duet.sites.compare.Stamps;
import duet.state.Sweeps;
import duet.transport.Job;
import duet.warehouse.site.Ledger;
import duet.warehouse.site.LedgerEntry;
import duet.warehouse.site.SiteClock;
import duet.warehouse.site.SiteRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Compares tables' fingerprints on the primary with those that their copies were made from. Only this proves a table unchanged. */
final class Sweep {
    /** Without {@code max_shrink}, a table of so many rows is held if it has lost half, and a smaller one if it has lost all. */
    private static final long ROWS_WORTH_HALVING = 200;

    private final Policies policies;
    private final Roles roles;
    private final Sweeps sweeps;

    Sweep(Policies policies, Roles roles, Sweeps sweeps) {
        this.policies = policies;
        this.roles = roles;
        this.sweeps = sweeps;
    }

    void compare(List<Sweeps.Due> tables) {
        if (tables.isEmpty()) {
            return;
        }
        Site primary = roles.primary();
        Instant began = primary.sessions().call(SiteClock::now);
        List<TableName> names = Lists.transform(tables, Sweeps.Due::table);
        Map<String, Map<TableName, LedgerEntry>> ledgers = new HashMap<>();
        roles.standbys()
                .forEach(standby -> ledgerOf(standby, names).ifPresent(ledger -> ledgers.put(standby.name(), ledger)));
        Supplier<Map<TableName, LedgerEntry>> received =
                Suppliers.memoize(() -> primary.sessions().call(session -> Ledger.newest(session, names)));
        Map<TableName, List<Optional<Sweeps.Copy>>> copies = new HashMap<>();
        tables.forEach(due -> copies.put(due.table(), copiesOf(due, ledgers, received)));
        Map<TableName, Evidence> now;
        try (Job job = primary.newJob()) {
            now = Stamps.evidenceOf(
                    primary,
                    List.copyOf(Maps.filterValues(
                                    copies, all -> !all.isEmpty() && !all.contains(Optional.<Sweeps.Copy>empty()))
                            .keySet()),
                    primary.guardFor(job));
        }
        sweeps.record(
                tables.stream()
                        .map(due -> judge(due, requireNonNull(copies.get(due.table())), now.get(due.table())))
                        .toList(),
                began);
    }

    private Sweeps.Verdict judge(Sweeps.Due due, List<Optional<Sweeps.Copy>> copies, @Nullable Evidence now) {
        List<Sweeps.Copy> held = copies.stream().flatMap(Optional::stream).toList();
        Sweeps.Verdict.Kind kind;
        if (held.size() < copies.size()) {
            kind = Sweeps.Verdict.Kind.DIFFERS;
        } else if (now == null) {
            kind = Sweeps.Verdict.Kind.UNKNOWN;
        } else if (now.isWhole() || due.isSuspect()) {
            kind = held.stream().allMatch(copy -> now.provesSameAs(copy.evidence()))
                    ? Sweeps.Verdict.Kind.SAME
                    : Sweeps.Verdict.Kind.DIFFERS;
        } else {
            // Nothing can vouch for it. The scheduled reconcile has it copied, and each sweep need not.
            kind = Sweeps.Verdict.Kind.SAME;
        }
        long rows = held.stream().mapToLong(Sweeps.Copy::rows).max().orElse(0);
        long floor =
                policies.floorOf(due.table(), rows).orElse(rows >= ROWS_WORTH_HALVING ? rows / 2 : Math.min(rows, 1));
        return new Sweeps.Verdict(due.table(), due.newest(), kind, floor);
    }

    /**
     * An empty one for each destination that has none. A standby's own ledger is the truth, unless a version is on its way there.
     * An archive that the state knows nothing of is left to the reconcile, unless nothing else can tell.
     */
    private List<Optional<Sweeps.Copy>> copiesOf(
            Sweeps.Due due,
            Map<String, Map<TableName, LedgerEntry>> ledgers,
            Supplier<Map<TableName, LedgerEntry>> received) {
        List<Optional<Sweeps.Copy>> copies = new ArrayList<>();
        for (String destination : due.destinations()) {
            Sweeps.Copy known = due.copies().get(destination);
            Map<TableName, LedgerEntry> ledger = ledgers.get(destination);
            if (ledger != null && (known == null || !due.isOwed())) {
                copies.add(copyOf(ledger.get(due.table()), LedgerEntry::ofSource));
            } else if (known != null) {
                copies.add(Optional.of(known));
            }
        }
        boolean isAway =
                roles.standbys().stream().anyMatch(standby -> due.destinations().contains(standby.name()));
        return !copies.isEmpty() || isAway
                ? copies
                : List.of(copyOf(received.get().get(due.table()), LedgerEntry::ofCopy));
    }

    private static Optional<Sweeps.Copy> copyOf(@Nullable LedgerEntry entry, Function<LedgerEntry, Evidence> evidence) {
        return Optional.ofNullable(entry)
                .filter(held -> !held.dropped())
                .map(held -> new Sweeps.Copy(evidence.apply(held), held.rows()));
    }

    private Optional<Map<TableName, LedgerEntry>> ledgerOf(Site standby, List<TableName> tables) {
        return new Attempt<>(
                        "site " + standby.name(),
                        Census.PATIENCE,
                        () -> standby.sessions().call(session -> {
                            SiteRecord.read(session, standby.name()).requireStandbyOf(roles.epoch());
                            return Ledger.newest(session, tables);
                        }))
                .value();
    }
}
