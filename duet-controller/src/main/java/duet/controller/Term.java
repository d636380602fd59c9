package duet.controller;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import duet.config.Config;
import duet.config.Policies;
import duet.model.Units;
import duet.schedule.Lane;
import duet.sites.Roles;
import duet.sites.Site;
import duet.state.Audit;
import duet.state.Backlog;
import duet.state.Notices;
import duet.state.Pauses;
import duet.state.Readings;
import duet.state.StateDatabase;
import duet.state.Timetable;
import duet.state.Versions;
import duet.warehouse.Topologies;
import duet.warehouse.site.Promotion;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** One stretch of leading, under one primary and one epoch. */
final class Term {
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final String PENDING = "pending requests of ";
    private static final String SCHEMA_SYNC = "schema sync to ";
    private static final String HEALING = "old versions on ";
    private static final String PURGE = "dropped tables on ";
    private static final String UPKEEP = "upkeep of ";

    private final Config config;
    private final Roles roles;
    private final StateDatabase state;
    private final String applicationName;

    Term(Config config, Roles roles, StateDatabase state, String applicationName) {
        this.config = config;
        this.roles = roles;
        this.state = state;
        this.applicationName = applicationName;
    }

    /** Returns why it ended. */
    String serveUntil(CompletableFuture<String> over) {
        Destinations destinations = new Destinations(roles, config.archives().names());
        ScheduledSyncs schedules = new ScheduledSyncs(config, roles, state);
        Recovery recovery =
                new Recovery(roles, new Versions(state, config.archives().names()));
        Setbacks setbacks = new Setbacks(config, state, roles, schedules);
        try (Chores chores = new Chores(new Notices(state));
                Dispatcher dispatcher = new Dispatcher(
                        config, state, destinations.lanes(), new StageWork(config, roles, state), setbacks)) {
            for (Site site : roles.all()) {
                boolean former = roles.former().contains(site);
                new Notices(state).withdraw((former ? Notices.SITE : Notices.FORMER_PRIMARY) + site.name());
                chores.every(
                        SECOND,
                        (former ? Notices.FORMER_PRIMARY : Notices.SITE) + site.name(),
                        new SiteWatch(site, roles, applicationName, over));
            }
            Poller poller = new Poller(roles, config.policies(), state, destinations, dispatcher::wake);
            poller.run();
            forgetWhatIsGone(poller, destinations);
            roles.primary()
                    .sessions()
                    .call(session -> Promotion.timeOf(session, roles.epoch()))
                    .ifPresent(time -> new Readings(state).record(Readings.PROMOTED_AT, time.getEpochSecond()));
            chores.gently(config.schedule().poll(), Notices.QUEUE, poller);
            for (Site standby : roles.standbys()) {
                chores.gently(
                        SECOND, PENDING + standby.name(), new OutstandingNote(standby, roles.epoch(), poller, state));
            }
            AtomicBoolean recovered = new AtomicBoolean();
            chores.every(SECOND, Notices.RECOVERY, () -> {
                if (!recovered.get()) {
                    recovery.adoptSealedVersions();
                    recovered.set(true);
                    startWork(chores, dispatcher, destinations, schedules);
                }
            });
            return over.join();
        }
    }

    private void forgetWhatIsGone(Poller poller, Destinations destinations) {
        new Backlog(state).keepOnly(poller.queued(), roles.epoch(), destinations.names());
        new Backlog(state).keepPools(config.pools());
        Set<String> archives = config.archives().names();
        new Pauses(state).keepOnly(Lane.all(config.sites().keySet(), archives));
        // Those that are still configured, and still fail, say so again.
        Stream.of(Notices.WATCH, Notices.POINT).forEach(chore -> new Notices(state).replaceAll(chore, Map.of()));
        new Notices(state).keepOutagesOf(Sets.union(config.sites().keySet(), archives));
    }

    private void startWork(Chores chores, Dispatcher dispatcher, Destinations destinations, ScheduledSyncs schedules) {
        chores.every(Duration.ZERO, Notices.DISPATCHER, dispatcher);
        Pruner pruner = new Pruner(roles.primary(), state);
        chores.gently(SECOND, "pruning", pruner);
        // A former primary's spool is left to its rejoin, which dumps there.
        for (Site site : Iterables.concat(List.of(roles.primary()), roles.standbys())) {
            chores.gently(
                    SECOND,
                    Notices.SPOOL + site.name(),
                    new SpoolCleanup(site, state, () -> dispatcher.jobsEnded() + pruner.pruned()));
            chores.every(
                    SECOND.multipliedBy(5),
                    Notices.SEGMENTS + site.name(),
                    () -> site.sessions().run(Topologies::requireAllUp));
            config.drops()
                    .keepFor()
                    .ifPresent(age -> chores.every(
                            Comparators.min(age, Duration.ofMinutes(10)),
                            PURGE + site.name(),
                            new Purge(config, site)));
        }
        for (Site former : roles.former()) {
            Stream.of(
                            Notices.SPOOL,
                            Notices.SEGMENTS,
                            UPKEEP,
                            HEALING,
                            SCHEMA_SYNC,
                            PENDING,
                            Notices.ACCESS,
                            Notices.DROPS,
                            PURGE)
                    .forEach(chore -> new Notices(state).withdraw(chore + former.name()));
        }
        for (Site standby : roles.standbys()) {
            chores.every(SECOND, UPKEEP + standby.name(), new TendingChore(standby, state));
            chores.every(Duration.ofMinutes(1), HEALING + standby.name(), new Healing(roles.primary(), standby));
            config.schedule()
                    .syncAccess()
                    .ifPresent(period -> chores.every(
                            period,
                            Notices.ACCESS + standby.name(),
                            new AccessWatch(config.drops(), roles, standby, state)));
            chores.every(SECOND, SCHEMA_SYNC + standby.name(), () -> schedules.syncSchemaIfDue(standby));
        }
        config.archives().names().forEach(archive -> new ArchiveChores(config, roles, state, archive).start(chores));
        config.policies().values(Policies.Policy::watch).stream()
                .flatMap(Optional::stream)
                .forEach(period -> chores.every(
                        period,
                        Notices.WATCH + Units.duration(period),
                        new Watcher(config.policies(), roles.primary(), period)));
        chores.gently(config.schedule().coverage(), "coverage", new Coverage(config, roles, state));
        chores.every(SECOND, "audit trail", new AuditLog(new Audit(state)));
        roles.all()
                .forEach(site -> chores.every(
                        SECOND.multipliedBy(30),
                        "audit trail on " + site.name(),
                        () -> AuditLog.copyWith(site, new Audit(state))));
        chores.every(SECOND, "large objects", schedules::copyLargeObjectsIfDue);
        chores.every(SECOND, "reconcile", schedules::reconcileIfDue);
        chores.every(SECOND.multipliedBy(3), "evicted versions", () -> destinations.welcomeBack(new Backlog(state)));
        chores.every(Duration.ofMinutes(10), "history", new Timetable(state)::forgetTheDistantPast);
    }
}
