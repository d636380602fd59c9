package duet.operations.drill;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import duet.alerts.Conditions;
import duet.archive.host.Archive;
import duet.config.Config;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import duet.operations.check.Checks;
import duet.operations.check.Releases;
import duet.operations.check.Routes;
import duet.sites.DatabaseCensus;
import duet.sites.Roles;
import duet.sites.Site;
import duet.sites.compare.Comparison;
import duet.sites.compare.Finding;
import duet.state.Alert;
import duet.state.AlertRecords;
import duet.state.Leadership;
import duet.state.Reports;
import duet.state.StateDatabase;
import duet.state.StateOwner;
import duet.state.Status;
import duet.warehouse.Located;
import duet.warehouse.UserTables;
import duet.warehouse.site.Kinship;
import duet.warehouse.site.LedgerEntry;
import duet.warehouse.site.Outstanding;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Proves that a failover would work, and changes no user data. */
public final class Drill {

    /** What means that a failover would lose more than it should. */
    private static final Set<Alert.Kind> IN_THE_WAY =
            EnumSet.of(Alert.Kind.STUCK, Alert.Kind.FAILED, Alert.Kind.HELD, Alert.Kind.LAG, Alert.Kind.RUN);

    private final Config config;
    private final Roles roles;
    private final int sampleSize;
    private final Checks checks = new Checks(check -> {});
    private final List<DrillReport.Coverage> coverage = new ArrayList<>();

    public Drill(Config config, Roles roles, int sampleSize) {
        this.config = config;
        this.sampleSize = sampleSize;
        this.roles = roles;
    }

    public DrillReport run() {
        Instant startedAt = Instant.now();
        checks.run("controller", "duet run", this::requireController);
        checks.run("backlog", "duet status", this::requireNothingStuck);
        if (!config.isFurther()) {
            checks.run(
                    "databases",
                    roles.primary().name(),
                    () -> new DatabaseCensus(config).judge(roles.primary().name()));
        }
        for (Site former : roles.former()) {
            checks.run("site", former.name(), () -> {
                throw Problem.FAILED.error("it is a former primary. Run: duet rejoin " + former.name());
            });
        }
        List<Site> active = Stream.concat(Stream.of(roles.primary()), roles.standbys().stream())
                .toList();
        for (Site from : active) {
            // After a promotion any site may send to any other.
            active.stream()
                    .filter(to -> !to.equals(from))
                    .forEach(
                            to -> checks.run("routes", from.name() + " to " + to.name(), () -> Routes.probe(from, to)));
        }
        roles.standbys()
                .forEach(standby ->
                        checks.run("version", standby.name(), new Releases(roles.primary(), standby)::judge));
        roles.standbys().forEach(standby -> checks.run("coverage", standby.name(), () -> examine(standby)));
        config.archives().names().forEach(archive -> checks.run("archive", archive, () -> restoreSample(archive)));
        return new DrillReport(
                System.getProperty("user.name"),
                Leadership.hostName(),
                startedAt,
                Duration.between(startedAt, Instant.now()).toMillis() / 1000.0,
                roles.primary().name(),
                roles.epoch(),
                checks.allPassed(),
                coverage,
                checks.results());
    }

    private String requireController() {
        try (StateDatabase state = StateOwner.open(config, "duet drill")) {
            if (!new Reports(state).leader(config.timeouts().silence()).running()) {
                throw Problem.FAILED.error("no controller is running");
            }
            return "running";
        }
    }

    private String requireNothingStuck() {
        try (StateDatabase state = StateOwner.open(config, "duet drill")) {
            Status status = new Reports(state).status(config);
            List<Alert> wrong = Conditions.wrongWith(status, new AlertRecords(state).ofTasks(), Instant.now()).stream()
                    .filter(alert -> IN_THE_WAY.contains(alert.kind()))
                    .toList();
            if (!wrong.isEmpty()) {
                throw Problem.FAILED.error(Units.some(Lists.transform(wrong, Alert::toString)));
            }
            return "nothing has failed, is held or paused, or is past its lag target";
        }
    }

    private String examine(Site standby) {
        standby.record().requireStandbyOf(roles.epoch());
        List<Finding> findings =
                Comparison.ofFingerprints(roles.towards(standby)).ofAll(config.tables(), percent -> {}).stream()
                        .filter(finding -> finding.kind() != Finding.Kind.ONLY_ON_STANDBY)
                        .toList();
        Map<TableName, LedgerEntry> ledger = standby.sessions().call(Kinship::ledgerOf);
        Outstanding note = standby.sessions().call(Outstanding::read);
        List<DrillReport.AtRisk> atRisk = findings.stream()
                .filter(Finding::needsCopy)
                .map(finding -> new DrillReport.AtRisk(
                        finding.table(),
                        finding.kind(),
                        Optional.ofNullable(ledger.get(finding.table()))
                                .map(LedgerEntry::snapshotAt)
                                .orElse(null)))
                .toList();
        coverage.add(new DrillReport.Coverage(
                standby.name(),
                findings.size(),
                findings.size() - atRisk.size(),
                atRisk,
                note.requests().size(),
                note.polledAt(),
                oldestAtRisk(atRisk, note)));
        for (TableName table : sample(tablesOf(findings, Finding.Kind.SAME))) {
            checks.run("rows", table + " on " + standby.name(), () -> compareRows(standby, table));
        }
        List<TableName> wrong = tablesOf(findings, Finding.Kind.MISSING, Finding.Kind.DIFFERS);
        if (!wrong.isEmpty()) {
            throw Problem.FAILED.error(
                    "missing, or changed on the standby: " + Units.some(wrong) + ". Run: duet reconcile");
        }
        return Units.count(findings.size() - atRisk.size()) + " of " + Units.count(findings.size(), "table")
                + " current";
    }

    /** Of a change that the controller has not seen, all that is known is that it came after the table's snapshot. */
    private static @Nullable Instant oldestAtRisk(List<DrillReport.AtRisk> tables, Outstanding note) {
        Map<TableName, Instant> known = note.requests().stream()
                .collect(toMap(Outstanding.Owed::table, Outstanding.Owed::enqueuedAt, Comparators::min));
        return tables.stream()
                .flatMap(table -> Stream.ofNullable(
                        known.containsKey(table.table()) ? known.get(table.table()) : table.snapshotAt()))
                .min(Comparator.naturalOrder())
                .orElse(null);
    }

    /** Of the primary's tables that hold rows of their own. On a standby, where there is one, to spare the primary. */
    private String restoreSample(String archive) {
        Site site = roles.standbys().stream().findFirst().orElse(roles.primary());
        List<TableName> tables = roles
                .primary()
                .sessions()
                .call(session -> Maps.filterValues(Located.find(session, UserTables.list(session)), Located::lockable))
                .keySet()
                .stream()
                .filter(config.tables()::matches)
                .filter(table -> !table.equals(TableName.LARGE_OBJECTS))
                .toList();
        Set<TableName> archived = Archive.read(config.archives().get(archive), open -> open.newest(tables))
                .keySet();
        List<TableName> present = tables.stream().filter(archived::contains).toList();
        for (TableName table : sample(present)) {
            checks.run(
                    "restore",
                    table + " from " + archive,
                    () -> ScratchRestore.prove(config.archives(), archive, site, table));
        }
        return Units.count(present.size()) + " of " + Units.count(tables.size(), "table") + " archived"
                + (present.size() == tables.size()
                        ? ""
                        : "; it lacks " + Units.some(Sets.difference(new TreeSet<>(tables), Set.copyOf(present))));
    }

    private String compareRows(Site standby, TableName table) {
        Finding finding = Comparison.ofRows(roles.towards(standby))
                .of(List.of(table), percent -> {})
                .get(0);
        return switch (finding.kind()) {
            case SAME -> "the same in every row";
            case BEHIND, UNCHECKED -> "not compared, since ETL has got to it meanwhile";
            default -> throw Problem.DAMAGED.error(finding.detail());
        };
    }

    private static List<TableName> tablesOf(List<Finding> findings, Finding.Kind... kinds) {
        return findings.stream()
                .filter(finding -> List.of(kinds).contains(finding.kind()))
                .map(Finding::table)
                .toList();
    }

    private List<TableName> sample(Collection<TableName> tables) {
        List<TableName> shuffled = new ArrayList<>(tables);
        Collections.shuffle(shuffled);
        return shuffled.stream().limit(sampleSize).sorted().toList();
    }
}
