package duet.controller;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import duet.config.Config;
import duet.schedule.Lane;
import duet.schedule.RetryPolicy;
import duet.sites.Roles;
import duet.sites.Site;
import duet.state.Audit;
import duet.state.AuditCopies;
import duet.state.Backlog;
import duet.state.DistantPast;
import duet.state.Notices;
import duet.state.Pauses;
import duet.state.Readings;
import duet.state.Risks;
import duet.state.StateDatabase;
import duet.state.Topic;
import duet.state.Versions;
import duet.warehouse.Topologies;
import duet.warehouse.site.Promotion;
import duet.warehouse.site.Signals;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;

/**
 * One stretch of leading, under one primary and one epoch. A chore or a job that outlasts it can do nothing more: the term's
 * loan of the state is closed, and so are its connections to the sites.
 */
final class Term {
    private static final Duration SECOND = Duration.ofSeconds(1);

    private final Config config;
    private final Roles roles;
    private final StateDatabase state;
    private final Seats seats;
    private final Workers workers;
    private final LoadReports reports;
    private final String applicationName;

    Term(Config config, Roles roles, StateDatabase state, Seats seats, String applicationName, Workers workers) {
        this.workers = workers;
        this.seats = seats;
        this.config = config;
        this.roles = roles;
        this.state = state.lend();
        this.applicationName = applicationName;
        reports = new LoadReports(roles.primary(), this.state);
    }

    /** Returns why it ended. */
    String serveUntil(CompletableFuture<String> over) {
        Destinations destinations = new Destinations(roles, config.archives().names());
        ScheduledSyncs schedules = new ScheduledSyncs(config, roles, state);
        Recovery recovery =
                new Recovery(roles, new Versions(state, config.archives().names()));
        Setbacks setbacks = new Setbacks(
                state,
                new RetryPolicy(
                        config.retries().attempts(),
                        config.retries().firstDelay(),
                        config.retries().longestDelay()),
                new SiteRemedies(config, state, roles, schedules));
        try (state;
                Dispatcher dispatcher = new Dispatcher(
                        config,
                        state,
                        destinations.lanes(),
                        new StageWork(config, roles, state, reports),
                        setbacks,
                        workers);
                Chores chores = new Chores(new Notices(state))) {
            for (Site site : roles.all()) {
                boolean former = roles.former().contains(site);
                new Notices(state).withdraw((former ? Topic.SITE : Topic.FORMER_PRIMARY).about(site.name()));
                if (!former) {
                    chores.every(
                            SECOND.multipliedBy(2),
                            Topic.HOST_IN_CHARGE.about(site.name()),
                            Chores.unlessAway(new Takeovers(site, state, seats, over)));
                }
                chores.every(
                        SECOND,
                        (former ? Topic.FORMER_PRIMARY : Topic.SITE).about(site.name()),
                        new SiteWatch(site, roles, seats, applicationName, over));
            }
            Poller poller = new Poller(roles, config.policies(), state, destinations, dispatcher::wake);
            poller.run();
            forgetWhatIsGone(poller, destinations);
            roles.primary()
                    .sessions()
                    .call(session -> Promotion.timeOf(session, roles.epoch()))
                    .ifPresent(time -> new Readings(state).record(Readings.PROMOTED_AT, time.getEpochSecond()));
            chores.gently(() -> poller.pause(config.schedule().poll()), Topic.QUEUE.subject(), poller);
            for (Site standby : roles.standbys()) {
                chores.gently(
                        SECOND,
                        Topic.PENDING.about(standby.name()),
                        new OutstandingNote(standby, roles.epoch(), poller, state));
            }
            AtomicBoolean recovered = new AtomicBoolean();

            chores.every(SECOND, Topic.RECOVERY.subject(), () -> {
                if (!recovered.get()) {
                    recovery.adoptSealedVersions();
                    Takeovers.continueVersionNumbers(roles, state);
                    setbacks.recordLastControllersDeath();
                    recovered.set(true);
                    startWork(chores, dispatcher, destinations, schedules, poller);
                    chores.withdrawNoticesOfOthers(Topic.Life.TERMS_CHORE);
                }
            });
            return over.join();
        }
    }

    private void forgetWhatIsGone(Poller poller, Destinations destinations) {
        new Backlog(state).keepOnly(poller.queued(), roles.epoch(), destinations.names());
        new Backlog(state).keepPools(config.pools());
        Risks risks = new Risks(state);
        risks.beginEpoch(roles.epoch());
        risks.forget(Sets.filter(risks.stamps().keySet(), table -> !Watcher.isWatched(config, table)));
        if (config.schedule().watch().isEmpty()) {
            new Readings(state).forget(Readings.LOOKED_AT);
        }
        Set<String> archives = config.archives().names();
        new Pauses(state).keepOnly(Lane.all(config.sites().keySet(), archives));
        Notices notices = new Notices(state);
        notices.keepFindingsAbout(destinations.names());
        // A check that is switched off cannot withdraw what it once found.
        Map.of(
                        Topic.DROPS,
                        config.schedule().syncAccess(),
                        Topic.UNAPPLIED_SCHEMA,
                        config.schedule().syncSchema(),
                        Topic.ONLY_ON_STANDBY,
                        config.schedule().reconcile(),
                        Topic.DAMAGE,
                        config.schedule().verify(),
                        Topic.FORGOTTEN,
                        config.schedule().watch())
                .forEach((topic, period) -> {
                    if (period.isEmpty()) {
                        notices.replaceAll(topic, Map.of());
                    }
                });
        archives.stream()
                .filter(archive -> config.archives().get(archive).pointAt() == null)
                .forEach(archive -> notices.withdraw(Topic.INCOMPLETE_POINT.about(archive)));
    }

    private void startWork(
            Chores chores, Dispatcher dispatcher, Destinations destinations, ScheduledSyncs schedules, Poller poller) {
        chores.every(Duration.ZERO, Topic.DISPATCHER.subject(), dispatcher);
        Pruner pruner = new Pruner(roles.primary(), state);
        chores.gently(SECOND, Topic.PRUNING.subject(), pruner);
        tendSites(chores, () -> dispatcher.jobsEnded() + pruner.pruned(), schedules);
        tendArchives(chores, poller);
        new Vigil(config, roles, state, poller).start(chores, destinations, schedules);
        keepAccounts(chores, destinations, schedules);
    }

    private void tendSites(Chores chores, LongSupplier activity, ScheduledSyncs schedules) {
        // A former primary's spool is left to its rejoin, which dumps there.
        for (Site site : Iterables.concat(List.of(roles.primary()), roles.standbys())) {
            chores.gently(
                    SECOND,
                    Topic.SPOOL.about(site.name()),
                    seats.whileSeated(site, new SpoolCleanup(site, state, activity)));
            chores.every(
                    SECOND.multipliedBy(5),
                    Topic.SEGMENTS.about(site.name()),
                    () -> site.sessions().run(Topologies::requireAllUp));
            // The primary too: it may have been loaded just before its promotion.
            chores.every(SECOND, Topic.LOAD_REPORTS.about(site.name()), Chores.unlessAway(() -> reports.workOff(site)));
            chores.every(
                    SECOND,
                    Topic.TENDING.about(site.name()),
                    Chores.unlessAway(new TendingChore(site, roles.standbys().contains(site), state)));
            config.drops()
                    .keepFor()
                    .ifPresent(age -> chores.every(
                            Comparators.min(age, Duration.ofMinutes(10)),
                            Topic.PURGE.about(site.name()),
                            Chores.unlessAway(new Purge(config, site))));
        }
        for (Site standby : roles.standbys()) {

            chores.every(
                    Duration.ofMinutes(1),
                    Topic.HEALING.about(standby.name()),
                    Chores.unlessAway(new Healing(roles.primary(), standby)));
            config.schedule()
                    .syncAccess()
                    .ifPresent(period -> chores.every(
                            period,
                            Topic.ACCESS.about(standby.name()),
                            Chores.unlessAway(new AccessWatch(config.drops(), roles, standby, state))));
            chores.every(SECOND, Topic.SCHEMA_SYNC.about(standby.name()), () -> schedules.syncSchemaIfDue(standby));
        }
    }

    private void tendArchives(Chores chores, Poller poller) {
        List<ArchiveChores> archives = config.archives().names().stream()
                .map(archive -> new ArchiveChores(config, roles, state, archive))
                .toList();
        archives.forEach(archive -> archive.start(chores));
        for (String archive : config.archives().names()) {
            chores.gently(
                    SECOND.multipliedBy(5),
                    Topic.ARCHIVE_DEBTS.about(archive),
                    Chores.unlessAway(new ArchiveDebts(roles, archive)));
        }

        chores.every(
                SECOND,
                Topic.ASKED_POINTS.subject(),
                () -> poller.signals().points().forEach((id, name) -> {
                    archives.forEach(archive -> archive.recordAskedPoint(id, name));
                    roles.primary().sessions().run(session -> Signals.forget(session, id));
                }));
    }

    private void keepAccounts(Chores chores, Destinations destinations, ScheduledSyncs schedules) {
        chores.gently(config.schedule().coverage(), Topic.COVERAGE.subject(), new Coverage(config, roles, state));
        if (!config.isFurther()) {
            chores.gently(
                    config.schedule().coverage(),
                    Topic.OTHER_DATABASES.subject(),
                    Chores.unlessAway(new LeftOut(config, roles.primary(), state)));
        }
        chores.every(SECOND, Topic.AUDIT.subject(), new AuditLog(new Audit(state)));
        roles.all()
                .forEach(site -> chores.every(
                        SECOND.multipliedBy(30),
                        Topic.AUDIT_COPY.about(site.name()),
                        Chores.unlessAway(() -> AuditCopies.level(site, new Audit(state)))));
        chores.every(SECOND, Topic.LARGE_OBJECTS.subject(), schedules::copyLargeObjectsIfDue);
        chores.every(SECOND, Topic.RECONCILE.subject(), schedules::reconcileIfDue);
        chores.every(
                SECOND.multipliedBy(3), Topic.EVICTED.subject(), () -> destinations.welcomeBack(new Backlog(state)));
        chores.every(Duration.ofMinutes(10), Topic.HISTORY.subject(), new DistantPast(state)::forget);
    }
}
