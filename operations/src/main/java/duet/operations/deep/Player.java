package duet.operations.deep;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import com.google.common.collect.MapDifference;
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
import duet.sites.Sites;
import duet.sites.compare.Comparison;
import duet.sites.compare.Finding;
import duet.state.Backlog;
import duet.state.Reports;
import duet.state.Requests;
import duet.state.StateDatabase;
import duet.warehouse.Session;
import duet.warehouse.Topologies;
import duet.warehouse.TrialSession;
import duet.warehouse.change.PlainContents;
import duet.warehouse.schema.SchemaReport;
import duet.warehouse.schema.SchemaSync;
import duet.warehouse.schema.SyncOptions;
import duet.warehouse.site.RequestQueue;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Plays one scenario after another in a scratch database. */
record Player(Config config, Sites sites, Roles roles, StateDatabase state) {
    private static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final String RUN = "duet check";
    private static final int MOST_ROUNDS = 6;

    /** None if the scenario is for another engine. */
    List<Script.Step> stepsOf(Script script) {
        return script.stepsOn(roles.primary().sessions().call(Topologies::hasSegments));
    }

    /** Says what was shown, or throws. */
    String play(Script script) {
        List<Script.Step> steps = stepsOf(script);
        try {
            for (Script.Step step : steps) {
                try {
                    obey(step);
                } catch (DuetException e) {
                    throw Problem.FAILED.error(
                            "at line " + step.line() + " (" + step.directive() + "): " + e.getMessage(), e);
                }
            }
        } finally {
            tidy();
        }
        return Units.count(steps.size(), "step") + " went as they should";
    }

    private void obey(Script.Step step) {
        switch (step.directive()) {
            case "primary" -> run(roles.primary(), step.body());
            case "standby" -> roles.standbys().forEach(site -> run(site, step.body()));
            case "both" -> active().forEach(site -> run(site, step.body()));
            case "copy" -> copy(step.tables());
            case "drop" ->
                request(session -> List.of(RequestQueue.addDrop(session, TableName.parse(step.argument()), RUN)));
            case "sync" -> roles.standbys().forEach(this::sync);
            case "same" -> {
                requireSame();
                copyAll(true);
                requireSame();
            }
            case "expect" -> roles.standbys().forEach(site -> expect(site, step));
            default -> throw new IllegalArgumentException(step.directive());
        }
    }

    private List<Site> active() {
        return Stream.concat(Stream.of(roles.primary()), roles.standbys().stream())
                .toList();
    }

    private TrialSession asUser(Site site) {
        return new TrialSession(sites.databaseOf(site.name()), RUN);
    }

    private void run(Site site, String sql) {
        try (TrialSession session = asUser(site)) {
            session.run(sql);
        }
    }

    private void expect(Site site, Script.Step step) {
        try (TrialSession session = asUser(site)) {
            if (!session.holds(step.body())) {
                throw Problem.FAILED.error("not so on site " + site.name() + ": " + step.argument());
            }
        }
    }

    private void copy(List<String> tables) {
        if (tables.isEmpty()) {
            copyAll(false);
        }
        tables.forEach(table ->
                request(session -> RequestQueue.add(session, List.of(List.of(TableName.parse(table))), RUN, 0, false)));
    }

    private void copyAll(boolean full) {
        request(session -> RequestQueue.add(session, List.of(PlainContents.roots(session)), RUN, 0, full));
    }

    /** Waits for the requests that loads make in turn, too. */
    private void request(Function<Session, List<UUID>> enqueue) {
        Set<UUID> seen = new HashSet<>();
        List<UUID> ids = roles.primary().sessions().call(enqueue);
        for (int round = 0; seen.addAll(ids); round++) {
            if (round == MOST_ROUNDS) {
                throw Problem.FAILED.error("each load asks for another");
            }
            await(ids);
            ids = roles.primary().sessions().call(RequestQueue::ids);
        }
    }

    private void await(List<UUID> ids) {
        Stopwatch watch = Stopwatch.createStarted();
        while (true) {
            Requests.Progress progress =
                    new Requests(state).progress(ids, Lists.transform(roles.standbys(), Site::name));
            if (!progress.failures().isEmpty()) {
                throw Problem.FAILED.error(progress.failures().get(0));
            }
            if (progress.delivered() == ids.size()) {
                return;
            }
            if (watch.elapsed().compareTo(PATIENCE) > 0) {
                throw Problem.FAILED.error("no copy within " + Units.duration(PATIENCE)
                        + new Reports(state)
                                .status(config).problems().stream()
                                        .findFirst()
                                        .map(trouble -> ": " + trouble.error())
                                        .orElse(""));
            }
            Threads.sleep(Duration.ofMillis(30));
        }
    }

    private void sync(Site standby) {
        Supplier<SchemaReport> sync = () -> SchemaCarrier.carry(
                config.drops(), roles, standby, SchemaSync::run, SyncOptions.Occasion.ROUTINE, false);
        sync.get().failed().stream().findFirst().ifPresent(failure -> {
            throw Problem.FAILED.error(failure.object() + ": " + failure.reason());
        });
        List<?> again = sync.get().applied();
        if (!again.isEmpty()) {
            throw Problem.FAILED.error("a second schema sync still changes " + Units.some(again));
        }
    }

    private void requireSame() {
        Map<String, String> expected = contentsOf(roles.primary());
        for (Site standby : roles.standbys()) {
            MapDifference<String, String> difference = Maps.difference(expected, contentsOf(standby));
            if (!difference.areEqual()) {
                throw Problem.DAMAGED.error("site " + standby.name() + " is " + difference);
            }
        }
        Comparison.ofRows(roles).ofAll(config.tables(), percent -> {}).stream()
                .filter(finding -> finding.kind() != Finding.Kind.SAME)
                .findFirst()
                .ifPresent(finding -> {
                    throw Problem.DAMAGED.error(
                            finding.table() + " on site " + finding.standby() + ": " + finding.detail());
                });
    }

    private Map<String, String> contentsOf(Site site) {
        try (Session session = sites.databaseOf(site.name()).connect(RUN)) {

            return PlainContents.of(session);
        }
    }

    /** A scenario that failed must not take the next ones with it. */
    private void tidy() {
        new Backlog(state).cancel(List.of(), false);
        for (Site site : active()) {
            try (TrialSession session = asUser(site)) {
                session.wipe();
            }
        }
    }
}
