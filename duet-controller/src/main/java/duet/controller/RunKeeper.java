package duet.controller;

import static java.util.stream.Collectors.toCollection;

import duet.config.Config;
import duet.model.Run;
import duet.model.Sql;
import duet.sites.Roles;
import duet.sites.Site;
import duet.state.Notices;
import duet.state.Readings;
import duet.state.Runs;
import duet.state.StateDatabase;
import duet.state.Subject;
import duet.state.Topic;
import duet.warehouse.site.PublishedRuns;
import duet.warehouse.site.RunSize;
import duet.warehouse.site.Signals;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Forgets the runs that every standby has published, and tells of those that cannot be. */
final class RunKeeper implements Runnable {
    private final Config config;
    private final Roles roles;
    private final Poller poller;
    private final Runs runs;
    private final Readings readings;
    private final Notices notices;
    private boolean any = true;

    RunKeeper(Config config, Roles roles, StateDatabase state, Poller poller) {
        this.config = config;
        this.roles = roles;
        this.poller = poller;
        runs = new Runs(state);
        readings = new Readings(state);
        notices = new Notices(state);
    }

    @Override
    public void run() {
        List<Run> live = poller.signals().runs();
        if (live.isEmpty() && !any) {
            return;
        }
        Set<UUID> published =
                live.stream().filter(run -> run.closedAt() != null).map(Run::id).collect(toCollection(HashSet::new));
        Map<Subject, String> troubles = new HashMap<>();
        for (Site standby : roles.standbys()) {
            Set<UUID> shown = new HashSet<>();
            List<Runs.Progress> all = runs.on(standby.name());
            all.forEach(progress ->
                    ifForgotten(progress).ifPresent(why -> troubles.putIfAbsent(Subject.ofRun(progress.run()), why)));
            Chores.unlessAway(() -> all.forEach(progress -> {
                        if (!progress.tables().isEmpty()) {
                            ifTooLarge(progress, standby)
                                    .ifPresent(why -> troubles.put(Subject.ofRun(progress.run()), why));
                        } else if (progress.run().closedAt() != null) {
                            // Its load has done this, unless it had nothing for this standby.
                            standby.sessions()
                                    .run(session -> PublishedRuns.add(session, progress.run(), progress.complete()));
                            shown.add(progress.run().id());
                        }
                    }))
                    .run();
            published.retainAll(shown);
        }
        notices.replaceAll(Topic.RUN, troubles);
        published.forEach(run -> roles.primary().sessions().run(session -> Signals.forget(session, run)));
        any = !live.isEmpty();
    }

    private Optional<String> ifForgotten(Runs.Progress progress) {
        Run run = progress.run();
        return run.closedAt() == null
                        && progress.activeAt()
                                .plus(config.policies().lagTarget())
                                .isBefore(poller.polledAt())
                ? Optional.of("it is open, and has had no request since "
                        + progress.activeAt().truncatedTo(ChronoUnit.SECONDS)
                        + ". To publish it, run on the primary: select duet.close_run(" + Sql.literal(run.name()) + ")")
                : Optional.empty();
    }

    private Optional<String> ifTooLarge(Runs.Progress progress, Site standby) {
        RunSize size = roles.primary().sessions().call(session -> RunSize.of(session, progress.tables()));
        readings.recordAtLeast(Readings.RUN_LOCKS, size.locks());
        readings.recordAtLeast(Readings.RUN_APPEND_OPTIMIZED, size.appendOptimized());
        readings.recordAtLeast(Readings.RUN_BYTES, progress.bytes());
        return size.excessOver(standby.sessions().call(RunSize::allowedBy))
                .or(() -> RunSize.excessOverSpool(
                        progress.bytes(), readings.spoolCapacity(standby.name()).orElse(Long.MAX_VALUE)))
                .map(why -> "site " + standby.name() + " cannot load it in one transaction: " + why);
    }
}
