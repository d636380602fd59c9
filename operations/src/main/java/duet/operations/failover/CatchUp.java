package duet.operations.failover;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import duet.config.Config;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Threads;
import duet.model.Units;
import duet.sites.Roles;
import duet.sites.SchemaCarrier;
import duet.sites.Site;
import duet.sites.compare.Comparison;
import duet.sites.compare.Finding;
import duet.sites.compare.Repairs;
import duet.state.Backlog;
import duet.state.Reports;
import duet.state.Requests;
import duet.state.StateDatabase;
import duet.state.Status;
import duet.warehouse.Located;
import duet.warehouse.Session;
import duet.warehouse.schema.Renames;
import duet.warehouse.schema.SchemaReport;
import duet.warehouse.schema.SchemaSync;
import duet.warehouse.schema.SyncOptions;
import duet.warehouse.site.Ledger;
import duet.warehouse.site.Outstanding;
import duet.warehouse.site.RequestQueue;
import duet.warehouse.site.Seat;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.TimeoutException;

/** Has the controller copy to one standby whatever differs, enqueued or not. */
final class CatchUp {
    private final Config config;
    private final Roles roles;
    private final Site standby;
    private final String run;
    private final Requests requests;
    private final Backlog backlog;
    private final Reports reports;
    private final Comparison comparison;
    private final Set<String> access = Collections.synchronizedSet(new LinkedHashSet<>());
    private final Set<TableName> copied = new TreeSet<>();

    /** Thrown when the time is up. */
    static DuetException timedOut(String waitingFor) {
        return Problem.UNAVAILABLE.error(
                "timed out waiting for " + waitingFor + ". See: duet status", new TimeoutException());
    }

    CatchUp(Config config, Roles roles, Site standby, StateDatabase state, String run) {
        this.config = config;
        this.roles = roles.towards(standby);
        this.standby = standby;
        this.run = run;
        requests = new Requests(state);
        backlog = new Backlog(state);
        reports = new Reports(state);
        comparison = Comparison.ofFingerprints(this.roles);
    }

    /** The tables within the configured patterns, and any others that the standby was ever sent. */
    List<Finding> compare() {
        Set<TableName> sent = standby.sessions().call(CatchUp::sent);
        return comparison.ofAll(table -> config.tables().matches(table) || sent.contains(table), percent -> {});
    }

    /** Those of the findings that a copy cannot settle by fingerprints, compared again row by row. */
    List<Finding> confirm(List<Finding> findings) {
        return Comparison.ofRows(roles).of(Lists.transform(findings, Finding::table), percent -> {}).stream()
                .filter(Finding::needsCopy)
                .toList();
    }

    SchemaReport syncSchema(SyncOptions.Occasion occasion) {
        return noted(SchemaCarrier.carry(config.drops(), roles, standby, SchemaSync::run, occasion, false));
    }

    /** With the writers stopped, a name that is vacant stays so. */
    void followRenames() {
        noted(SchemaCarrier.carry(
                config.drops(), roles, standby, new SchemaSync()::access, SyncOptions.Occasion.HANDOVER, false));
    }

    /** The new names of the tables that the standby has under an old one. */
    Map<TableName, TableName> renames(List<Finding> findings) {
        return roles.primary()
                .sessions()
                .call(primary -> standby.sessions()
                        .call(session -> Renames.of(
                                primary,
                                session,
                                Ledger.newest(session, absent(findings)).values(),
                                standby.config().tables()::matches)));
    }

    /** The changes of roles, owners, grants and policies that it has made. */
    List<String> access() {
        return List.copyOf(access);
    }

    private SchemaReport noted(SchemaReport report) {
        access.addAll(report.access());
        return report;
    }

    /** Waits for the tables that need a copy. While ETL runs a failure need not be {@code fatal}: it may have dropped one. */
    void copy(List<Finding> findings, Instant deadline, boolean fatal) {
        access.addAll(AccessPreview.ofNewTables(roles.primary(), standby, findings));
        List<String> failures = await(Repairs.enqueue(roles.primary(), findings, run), deadline);
        if (fatal && !failures.isEmpty()) {
            throw Problem.FAILED.error(Units.some(failures));
        }
        findings.stream().filter(Finding::needsCopy).forEach(finding -> copied.add(finding.table()));
    }

    /** Throws if one that needed a copy has failed or is held, and is still there. Stopping the writers would not help it. */
    void requireNoneStuck(List<Finding> findings) {
        Map<TableName, String> stuck = Maps.filterKeys(
                backlog.stuckFor(standby.name()),
                findings.stream().filter(Finding::needsCopy).map(Finding::table).collect(toSet())::contains);
        Set<TableName> present = roles.primary()
                .sessions()
                .call(session -> Located.find(session, stuck.keySet()))
                .keySet();
        if (!present.isEmpty()) {
            throw Problem.FAILED.error("no writer was stopped, since site " + standby.name() + " cannot get "
                    + Units.some(present) + ": " + stuck.get(present.iterator().next()));
        }
    }

    /** The tables that Duet brought to the standby, and that the primary has dropped since. Throws if that looks like a disaster. */
    List<TableName> dropped(List<Finding> findings) {
        Set<TableName> renamed = renames(findings).keySet();
        List<TableName> dropped = absent(findings).stream()
                .filter(table -> !renamed.contains(table))
                .toList();
        if (SchemaSync.isLargeShare(dropped.size(), findings.size())) {
            throw Problem.REFUSED.error(SchemaReport.describeHeld(dropped));
        }
        return dropped;
    }

    private List<TableName> absent(List<Finding> findings) {
        Set<TableName> sent = standby.sessions().call(CatchUp::sent);
        return findings.stream()
                .filter(finding -> finding.kind() == Finding.Kind.ONLY_ON_STANDBY)
                .map(Finding::table)
                .filter(table ->
                        sent.contains(table) && standby.config().tables().matches(table))
                .toList();
    }

    void drop(List<TableName> tables, Instant deadline) {
        List<String> failures = await(
                roles.primary()
                        .sessions()
                        .call(session -> tables.stream()
                                .map(table -> RequestQueue.addDrop(session, table, run))
                                .toList()),
                deadline);
        if (!failures.isEmpty()) {
            throw Problem.FAILED.error(Units.some(failures));
        }
    }

    /** Waits for the requests that are queued now. What a failed one leaves different, a comparison finds. */
    void drain(Instant deadline) {
        await(roles.primary().sessions().call(RequestQueue::ids), deadline);
    }

    /** Waits until a controller counts the site as a standby. Until then new requests would pass it by. */
    void awaitController(Instant deadline) {
        while (standby.sessions().call(Outstanding::read).epoch() != roles.epoch()) {
            pause(deadline, "a controller that serves site " + standby.name());
        }
        // The progress of requests shows only in the state database of the controller that leads.
        Duration silence = config.timeouts().silence();
        roles.primary()
                .sessions()
                .call(session -> Seat.holder(session, silence))
                .ifPresent(holder -> {
                    Status.Leader own = reports.leader(silence);
                    if (!(own.pid() + "@" + own.host()).startsWith(holder)) {
                        throw Problem.USAGE.error(
                                "controller " + holder
                                        + " leads, and uses another state database. Repeat the command with that controller's configuration");
                    }
                });
    }

    List<TableName> copied() {
        return List.copyOf(copied);
    }

    private List<String> await(List<UUID> ids, Instant deadline) {
        while (true) {
            Requests.Progress progress = requests.progress(ids, List.of(standby.name()));
            int open = ids.size() - progress.settled();
            if (open == 0) {
                return progress.failures().stream().distinct().toList();
            }
            pause(deadline, Units.count(open, "request") + " to reach site " + standby.name());
        }
    }

    private static void pause(Instant deadline, String waitingFor) {
        if (Instant.now().isAfter(deadline)) {
            throw timedOut(waitingFor);
        }
        Threads.sleep(Duration.ofMillis(100));
    }

    private static Set<TableName> sent(Session standby) {
        return Ledger.snapshots(standby).keySet();
    }
}
