package duet.controller;

import duet.config.Config;
import duet.config.Policies;
import duet.config.Schedule;
import duet.model.Units;
import duet.sites.Roles;
import duet.state.StateDatabase;
import duet.state.Subject;
import duet.state.Sweeps;
import duet.state.Topic;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/** The chores by which Duet knows what is at risk, whether or not anybody has enqueued it. */
record Vigil(Config config, Roles roles, StateDatabase state, Poller poller) {
    private static final Duration SECOND = Duration.ofSeconds(1);

    /** Until each table has been swept once, nothing is known of it. */
    private static final int FIRST_SWEEPS_BUDGET = 25;

    void start(Chores chores, Destinations destinations, ScheduledSyncs schedules) {
        Schedule schedule = config.schedule();
        Unasked unasked = new Unasked(config, roles, state, poller, schedules);
        Function<Optional<Duration>, Watcher> watcher =
                period -> new Watcher(config, roles.primary(), state, destinations, unasked, period);
        schedule.watch()
                .ifPresent(period ->
                        chores.every(period, Topic.WATCH.about("all tables"), watcher.apply(Optional.empty())));
        config.policies().values(Policies.Policy::watch).stream()
                .flatMap(Optional::stream)
                .forEach(period -> chores.every(
                        period, Topic.WATCH.about(Units.duration(period)), watcher.apply(Optional.of(period))));

        Sweeps sweeps = new Sweeps(state);
        Sweep sweep = new Sweep(config.policies(), roles, sweeps);
        long epoch = roles.epoch();
        within(chores, 50, Topic.SWEEP.about("changed tables"), () -> sweep.compare(sweeps.suspects(epoch)));
        within(
                chores,
                Math.max(FIRST_SWEEPS_BUDGET, schedule.sweepBudget()),
                Topic.SWEEP.about("new tables"),
                () -> sweep.compare(sweeps.neverSwept(epoch)));
        schedule.sweep()
                .ifPresent(age -> within(
                        chores,
                        schedule.sweepBudget(),
                        Topic.SWEEP.about("quiet tables"),
                        () -> sweep.compare(sweeps.sweptBefore(age, epoch))));
        schedule.verify()
                .filter(period -> !roles.standbys().isEmpty())
                .ifPresent(period -> within(
                        chores,
                        schedule.verifyBudget(),
                        Topic.VERIFY.subject(),
                        new Verifier(config, roles, state, period)));
        chores.gently(SECOND, Topic.RUNS.subject(), new RunKeeper(config, roles, state, poller));
    }

    private void within(Chores chores, int percent, Subject subject, Runnable work) {
        Budget budget = new Budget(state.clock(), percent);
        chores.every(SECOND.dividedBy(2), subject, () -> budget.spend(Chores.unlessAway(work)));
    }
}
