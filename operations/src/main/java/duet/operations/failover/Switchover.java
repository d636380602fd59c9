package duet.operations.failover;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import duet.config.Config;
import duet.model.DuetException;
import duet.model.Json;
import duet.model.Problem;
import duet.model.Run;
import duet.model.TableName;
import duet.model.Threads;
import duet.model.Units;
import duet.sites.Attempt;
import duet.sites.Roles;
import duet.sites.Site;
import duet.sites.Sites;
import duet.sites.compare.Finding;
import duet.sites.roles.Handover;
import duet.state.Debts;
import duet.state.Runs;
import duet.state.StateDatabase;
import duet.warehouse.UserTables;
import duet.warehouse.schema.SchemaReport;
import duet.warehouse.schema.SyncOptions;
import duet.warehouse.site.Promotion;
import duet.warehouse.site.SiteRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Moves the primary's role to a standby and loses nothing. It needs both sites and a controller. */
public final class Switchover {
    private static final String RUN = "duet switchover";
    private static final Duration OTHER_DESTINATIONS = Duration.ofSeconds(3);

    private final Config config;
    private final Sites sites;
    private final Site target;
    private final StateDatabase state;
    private final boolean allowSchemaGaps;
    private final Consumer<String> say;
    private final Candidacy candidacy;

    /**
     * What there is to do.
     *
     * @param toDrop tables that the primary has dropped without saying so
     * @param leftBehind the primary's tables that the configured patterns keep from the new one
     * @param toRename the tables that the primary has renamed, with their new names
     * @param access the changes of roles, owners, grants and policies
     * @param closedWays a warning for each site whose release is older than the new primary's
     */
    public record Plan(
            String oldPrimary,
            String newPrimary,
            List<TableName> toCopy,
            List<TableName> toDrop,
            List<TableName> leftBehind,
            Map<TableName, TableName> toRename,
            List<String> access,
            List<String> closedWays) {}

    /**
     * What was done.
     *
     * @param failures hooks that failed, and that the same command runs again
     * @param closedWays as in the plan
     */
    public record Outcome(
            String oldPrimary,
            String newPrimary,
            long epoch,
            List<TableName> copied,
            double stoppedSeconds,
            List<String> failures,
            List<String> access,
            List<String> closedWays) {
        public Outcome {
            closedWays = requireNonNullElse(closedWays, List.of());
            access = requireNonNullElse(access, List.of());
        }
    }

    public Switchover(
            Config config,
            Sites sites,
            Site target,
            StateDatabase state,
            boolean allowSchemaGaps,
            Consumer<String> say) {
        this.config = config;
        this.sites = sites;
        this.target = target;
        this.state = state;
        this.allowSchemaGaps = allowSchemaGaps;
        this.say = say;
        candidacy = Candidacy.of(config, sites, target);
    }

    /** Whether an earlier run has got past the demotion, so that it only remains to {@link #finish}. */
    public boolean isDecided() {
        return candidacy.targetLeads() || demoted().isPresent();
    }

    public Plan plan() {
        Roles roles = roles();
        CatchUp catchUp = new CatchUp(config, roles, target, state, RUN);
        List<Finding> findings = catchUp.compare();
        Set<TableName> taken = findings.stream().map(Finding::table).collect(toSet());
        Map<TableName, TableName> renames = catchUp.renames(findings);
        List<Finding> toCopy = withoutRenamed(findings, renames);
        return new Plan(
                roles.primary().name(),
                target.name(),
                toCopy.stream().filter(Finding::needsCopy).map(Finding::table).toList(),
                catchUp.dropped(findings),
                List.copyOf(Sets.difference(roles.primary().sessions().call(UserTables::list), taken)),
                renames,
                AccessPreview.of(config.drops(), roles, target, SyncOptions.Occasion.HANDOVER, toCopy),
                candidacy.sayClosedWays(sites, say));
    }

    private static List<Finding> withoutRenamed(List<Finding> findings, Map<TableName, TableName> renames) {
        Set<TableName> renamed = Set.copyOf(renames.values());
        return findings.stream()
                .filter(finding -> !renamed.contains(finding.table()))
                .toList();
    }

    /** Catches up for {@code timeout} at most, and then keeps the writers stopped for {@code longestStop} at most. */
    public Outcome run(Duration timeout, Duration longestStop, Lockstep all) {
        Roles roles = roles();
        Site old = roles.primary();

        CatchUp catchUp = new CatchUp(config, roles, target, state, RUN);
        AtomicBoolean writersStopped = new AtomicBoolean();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (writersStopped.get()) {
                reopen(old, SiteRecord.Role.PRIMARY);
            }
        }));
        Stopwatch stopped = Stopwatch.createUnstarted();
        boolean held = Handover.hold(old, handover -> {
            requireNoOpenRun();
            say.accept("Catching up while the writers run.");
            Instant deadline = Instant.now().plus(timeout);
            catchUp.awaitController(deadline);
            catchUp(catchUp, deadline);
            all.meetUnlessOneFailed();
            if (!all.isAlone()) {
                // It may have waited long for the slowest.
                catchUp(catchUp, deadline);
            }
            all.meetUnlessOneFailed();
            writersStopped.set(true);
            try {
                say.accept("Stopping the writers on site " + old.name() + ".");
                stopped.start();
                handover.stopWriters(target.name());
                Instant stopEnds = Instant.now().plus(longestStop);
                Attempt.to("the last comparison", longestStop, () -> copyTheRest(catchUp, stopEnds))
                        .failure()
                        .ifPresent(why -> {
                            throw Instant.now().isBefore(stopEnds)
                                    ? Problem.FAILED.error(why)
                                    : CatchUp.timedOut("the last changes, with the writers stopped");
                        });
                all.meetUnlessOneFailed();
                handover.demote(target.name());
            } catch (RuntimeException e) {
                reopen(old, SiteRecord.Role.PRIMARY);
                throw e;
            } finally {
                writersStopped.set(false);
            }
        });
        if (!held) {
            throw Problem.BUSY.error("another switchover is under way on site " + old.name());
        }
        Promotion promotion = promote(old, roles.epoch(), catchUp.copied(), catchUp.access(), stopped);
        return complete(promotion, all);
    }

    private void catchUp(CatchUp catchUp, Instant deadline) {
        catchUp.syncSchema(SyncOptions.Occasion.ROUTINE);
        List<Finding> findings = catchUp.compare();
        // It refuses a mass drop before anybody is stopped.
        catchUp.dropped(findings);
        catchUp.copy(
                withoutRenamed(findings, catchUp.renames(findings)).stream()
                        .filter(finding -> finding.kind() != Finding.Kind.UNCHECKED)
                        .toList(),
                deadline,
                false);
        requireNoOpenRun();
        catchUp.drain(deadline);
        catchUp.requireNoneStuck(findings);
    }

    /** With the writers stopped, nobody could close it. */
    private void requireNoOpenRun() {
        for (Run run : new Runs(state).all()) {
            if (run.closedAt() == null) {
                throw Problem.REFUSED.error(run + " is open, and site " + target.name()
                        + " shows nothing of it. Wait for its close, or run duet.close_run as a superuser");
            }
        }
    }

    /** Takes up where an interrupted run has left off. */
    public Outcome finish(Lockstep all) {
        return complete(
                demoted()
                        .map(old -> promote(
                                sites.get(old.name()), old.epoch(), List.of(), List.of(), Stopwatch.createUnstarted()))
                        .or(() -> target.sessions()
                                .call(session -> Promotion.find(session, candidacy.epoch()))
                                .filter(Promotion::planned))
                        .orElseThrow(() -> Problem.USAGE.error("site " + target.name() + " is the primary already")),
                all);
    }

    private void copyTheRest(CatchUp catchUp, Instant deadline) {
        catchUp.drain(deadline);
        catchUp.followRenames();
        Attempt<SchemaReport> schema = new Attempt<>(
                "the schema sync",
                Duration.between(Instant.now(), deadline),
                () -> catchUp.syncSchema(SyncOptions.Occasion.HANDOVER));
        List<Finding> findings = catchUp.compare();
        catchUp.copy(findings, deadline, true);
        List<TableName> dropped = catchUp.dropped(findings);
        dropped.forEach(
                table -> say.accept("Dropping " + table + " on site " + target.name() + ", as on the primary."));
        catchUp.drop(dropped, deadline);
        // A view cannot be made before its table has arrived, nor a type or a role dropped before its table has gone.
        SchemaReport report = schema.value()
                .filter(first -> first.failed().isEmpty() && dropped.isEmpty())
                .orElseGet(() -> {
                    if (Instant.now().isAfter(deadline)) {
                        throw CatchUp.timedOut("the schema sync");
                    }
                    return catchUp.syncSchema(SyncOptions.Occasion.HANDOVER);
                });
        requireWhole(report);
        // Everything again: a session can override read-only.
        List<Finding> different = catchUp.confirm(
                catchUp.compare().stream().filter(Finding::needsCopy).toList());
        if (!different.isEmpty()) {
            throw Problem.FAILED.error(
                    "the sites still differ in " + Units.some(Lists.transform(different, Finding::table)) + " ("
                            + different.get(0).detail() + "). Does a session write in spite of read-only?");
        }
        Instant patience = Instant.now().plus(OTHER_DESTINATIONS);
        while (!new Debts(state).tables().isEmpty() && Instant.now().isBefore(patience)) {
            Threads.sleep(Duration.ofMillis(100));
        }
    }

    /** A standby that takes only some tables cannot have all that is built on them. */
    private void requireWhole(SchemaReport report) {
        if (report.failed().isEmpty()) {
            return;
        }
        String lacking = "site " + target.name() + " lacks "
                + Units.some(Lists.transform(report.failed(), SchemaReport.Failure::object)) + " ("
                + report.failed().get(0).reason() + "). See: duet sync-schema";
        if (!allowSchemaGaps) {
            throw Problem.FAILED.error(lacking + ". To go on without, give --allow-schema-gaps");
        }
        say.accept(lacking);
    }

    private Promotion promote(Site old, long epoch, List<TableName> copied, List<String> access, Stopwatch stopped) {
        try {
            return target.sessions()
                    .call(session -> Promotion.make(session, target.name(), before -> {
                        before.requireStandbyOf(epoch);
                        if (!old.record().isDemotedFor(target.name())) {
                            throw Problem.REFUSED.error("site " + old.name() + " has taken its role back");
                        }
                        Outcome outcome = new Outcome(
                                old.name(),
                                target.name(),
                                epoch + 1,
                                copied,
                                stopped.elapsed().toMillis() / 1000.0,
                                List.of(),
                                access,
                                List.of());
                        return new Promotion(
                                epoch + 1,
                                Promotion.Kind.SWITCHOVER,
                                old.name(),
                                Json.write(outcome),
                                Set.of(Promotion.Step.FENCE));
                    }));
        } catch (DuetException e) {
            takeBack(old, epoch);
            throw e;
        }
    }

    /** A commit that failed may have happened, so the old primary is restored only on the target's own word. */
    private void takeBack(Site old, long epoch) {
        try {
            target.sessions().run(session -> {
                session.begin();
                SiteRecord.holdAsStandby(session, target.name(), epoch);
                reopen(old, SiteRecord.Role.STANDBY);
                session.rollback();
            });
        } catch (DuetException e) {
            say.accept("Site " + old.name() + " is demoted, and site " + target.name()
                    + " may have been promoted. Repeat the command, or, if site " + target.name()
                    + " is lost, run: duet failover --to " + old.name());
        }
    }

    private void reopen(Site old, SiteRecord.Role role) {
        Attempt.to(
                        "site " + old.name(),
                        Duration.ofSeconds(40),
                        () -> old.sessions().run(session -> Handover.reopen(session, old.name(), role)))
                .failure()
                .ifPresent(why -> say.accept("Could not let the writers back in: " + why));
    }

    private Outcome complete(Promotion promotion, Lockstep all) {
        Outcome done = Json.read(promotion.report(), Outcome.class);
        return new Outcome(
                done.oldPrimary(),
                done.newPrimary(),
                done.epoch(),
                done.copied(),
                done.stoppedSeconds(),
                Aftermath.complete(
                        config,
                        sites,
                        target,
                        promotion,
                        Candidacy.of(config, sites, target).followers(),
                        all.awaitOthers(target),
                        say),
                done.access(),
                candidacy.sayClosedWays(sites, say));
    }

    private Optional<SiteRecord> demoted() {
        return candidacy.others().stream()
                .filter(site -> site.isDemotedFor(target.name()) && site.epoch() == candidacy.epoch())
                .findFirst();
    }

    private Roles roles() {
        Roles roles = sites.roles();
        target.record().requireStandbyOf(roles.epoch());
        return roles;
    }
}
