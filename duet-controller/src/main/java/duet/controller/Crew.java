package duet.controller;

import com.google.common.base.Joiner;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import duet.config.Config;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Threads;
import duet.sites.DatabaseCensus;
import duet.state.Reports;
import duet.state.StateDatabase;
import duet.state.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Runs a controller for each further database, for as long as the home database's leads. */
final class Crew implements Runnable, AutoCloseable {
    private static final Duration STOP_LIMIT = Duration.ofSeconds(15);
    private final Config home;
    private final StateDatabase homeState;
    private final Function<Config, Controller> hire;
    private final Map<String, Member> members = new ConcurrentSkipListMap<>();
    private boolean closed;

    private record Member(Config config, Controller controller, CompletableFuture<Boolean> ended, StateDatabase state) {
        void dismiss() {
            controller.stop();
            state.close();
        }
    }

    Crew(Config home, StateDatabase homeState, Function<Config, Controller> hire) {
        this.home = home;
        this.homeState = homeState;
        this.hire = hire;
    }

    /** Throws while one cannot start, or the databases have different primaries. */
    @Override
    public void run() {
        Map<String, Config> wanted =
                Maps.uniqueIndex(Iterables.skip(new DatabaseCensus(home).databases(), 1), Config::database);
        List<String> troubles = staff(wanted);
        if (!troubles.isEmpty()) {
            throw Problem.FAILED.error(String.join("; ", troubles));
        }
        Map<String, String> primaries = new TreeMap<>();
        eachState((config, state) -> Chores.unlessAway(() -> Optional.ofNullable(new Reports(state)
                                .leader(home.timeouts().silence())
                                .primary())
                        .ifPresent(site -> primaries.put(config.database(), site)))
                .run());
        if (Set.copyOf(primaries.values()).size() > 1) {
            throw Problem.FAILED.error("they have different primaries ("
                    + Joiner.on(", ").withKeyValueSeparator(" in ").join(primaries)
                    + "). Repeat the failover or the switchover");
        }
    }

    /** By database, the home's first. */
    Map<String, Status> statuses() {
        Map<String, Status> all = new LinkedHashMap<>();
        eachState((config, state) -> all.put(config.database(), new Reports(state).status(config)));
        if (!all.keySet().containsAll(home.cluster().further())) {
            throw Problem.UNAVAILABLE.error("not all databases are served yet");
        }
        return all;
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        members.values().forEach(Member::dismiss);
        CompletableFuture.allOf(members.values().stream().map(Member::ended).toArray(CompletableFuture[]::new))
                .handle((all, failure) -> true)
                .completeOnTimeout(true, STOP_LIMIT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private void eachState(BiConsumer<Config, StateDatabase> work) {
        work.accept(home, homeState);
        members.values().forEach(member -> work.accept(member.config(), member.state()));
    }

    private synchronized List<String> staff(Map<String, Config> wanted) {
        List<String> troubles = new ArrayList<>();
        members.forEach((name, member) -> {
            if (member.ended().isDone() || !wanted.containsKey(name)) {
                member.ended()
                        .whenComplete((done, thrown) -> Optional.ofNullable(thrown)
                                .ifPresent(failure -> troubles.add("database " + name + ": "
                                        + DuetException.from(failure).getMessage())));
                member.dismiss();
                members.remove(name);
            }
        });
        if (!closed) {
            wanted.forEach((name, config) -> members.computeIfAbsent(name, absent -> start(config)));
        }
        return List.copyOf(troubles);
    }

    private Member start(Config config) {
        StateDatabase state = new StateDatabase(config.stateDatabase(), "duet metrics", null);
        Controller controller = hire.apply(config);
        return new Member(
                config,
                controller,
                Threads.supply("controller of " + config.database(), () -> {
                    controller.run();
                    return true;
                }),
                state);
    }
}
