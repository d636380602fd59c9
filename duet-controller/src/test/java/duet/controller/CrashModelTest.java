package duet.controller;

import static duet.controller.StateRig.ARCHIVE;
import static duet.controller.StateRig.DESTINATIONS;
import static duet.controller.StateRig.LANES;
import static duet.controller.StateRig.PRIMARY;
import static duet.controller.StateRig.STANDBY;
import static org.assertj.core.api.Assertions.assertThat;

import duet.model.DuetException;
import duet.model.Folder;
import duet.model.JobId;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.Stage;
import duet.model.TableName;
import duet.schedule.Batch;
import duet.schedule.Lane;
import duet.schedule.Task;
import duet.state.Backlog;
import duet.state.Outcomes;
import duet.state.Pauses;
import duet.state.Requests;
import duet.state.SpoolUse;
import duet.transport.host.SpoolCalls;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Takes the controller's and an operator's steps in a random order, with crashes between any two. -Dduet.seeds=N runs more. */
class CrashModelTest {
    private static final int STEPS = 600;
    private static final List<TableName> TABLES =
            Stream.of("a", "b", "c", "d").map(name -> new TableName("s", name)).toList();

    private final StateRig rig = new StateRig();
    private final World world = new World();
    private final List<Wish> wishes = new ArrayList<>();
    private final List<Running> jobs = new ArrayList<>();
    /** The tasks that were cancelled under their jobs, which work on. */
    private final Set<Long> disowned = new HashSet<>();

    private Random random = new Random(0);

    /** A request, which any version after this one satisfies. */
    private record Wish(UUID id, List<TableName> tables, long after) {}

    /** A job that has its work to do, or only to record it. */
    private record Running(JobId id, Batch batch, Optional<Runnable> record) {}

    static IntStream seeds() {
        return IntStream.rangeClosed(1, Integer.getInteger("duet.seeds", 3));
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyRequestEndsDeliveredOrToldAndNoStepDoesHarm(int seed) {
        random = new Random(seed);
        List<Runnable> steps =
                new ArrayList<>(List.of(this::crash, this::operate, this::operate, this::prune, this::welcomeBack));
        steps.addAll(Collections.nCopies(3, this::enqueue));
        steps.addAll(Collections.nCopies(3, this::poll));
        steps.addAll(Collections.nCopies(3, this::sweep));
        steps.addAll(Collections.nCopies(4, this::fail));
        steps.addAll(Collections.nCopies(16, () -> claim(any(LANES))));
        steps.addAll(Collections.nCopies(14, this::advance));
        for (int step = 0; step < STEPS; step++) {
            rig.clock.advance(Duration.ofMillis(random.nextInt(400)));
            any(steps).run();
        }
        calmDown();
        for (Wish wish : wishes) {
            for (String destination : DESTINATIONS) {
                Requests.Progress told = new Requests(rig.state).progress(List.of(wish.id()), List.of(destination));
                assertThat(told.settled())
                        .as("%s for %s is settled", wish, destination)
                        .isOne();
                assertThat(told.delivered() == 0 || reached(wish, destination))
                        .as("%s has reached %s", wish, destination)
                        .isTrue();
            }
        }
        assertThat(wishes).anyMatch(wish -> reached(wish, STANDBY));
        new Backlog(rig.state).cancel(List.of(), false);
        prune();
        sweep();
        assertThat(world.queue).isEmpty();
        assertThat(List.of(world.listing(PRIMARY), world.listing(STANDBY))).allMatch(SpoolCalls.Contents::isEmpty);
    }

    private void calmDown() {
        new Pauses(rig.state).resume(LANES);
        poll();
        for (int round = 0; round == 0 || !jobs.isEmpty(); round++) {
            assertThat(round).as("the rounds without a fault").isLessThan(100);
            while (!jobs.isEmpty()) {
                advance();
            }
            rig.clock.advance(StateRig.RETRIES.longestDelay());
            welcomeBack();
            LANES.forEach(this::claim);
        }
    }

    private void enqueue() {
        List<TableName> tables = random.ints(1 + random.nextInt(2), 0, TABLES.size())
                .mapToObj(TABLES::get)
                .distinct()
                .sorted()
                .toList();
        Requests.Admission request = rig.request(tables);
        world.queue.put(request.request().id(), request);
        wishes.add(new Wish(request.request().id(), tables, rig.lastSequence()));
    }

    private void poll() {
        new Requests(rig.state).admit(List.copyOf(world.queue.values()), 1);
    }

    private void claim(Lane lane) {
        boolean paused = new Pauses(rig.state).all().contains(lane);
        rig.claim(lane, 2).forEach((id, batch) -> {
            assertThat(paused).as("%s is paused", lane).isFalse();
            if (lane.stage() == Stage.BACKUP || lane.stage() == Stage.RESTORE) {
                assertThat(jobs.stream()
                                .filter(job -> job.batch().lane().equals(lane))
                                .flatMap(job -> owned(job).stream()))
                        .as("the other jobs of %s", lane)
                        .allMatch(task -> Collections.disjoint(task.tables(), batch.tables()));
            }
            jobs.add(new Running(id, batch, Optional.empty()));
        });
    }

    private void advance() {
        if (!jobs.isEmpty()) {
            Running job = jobs.remove(random.nextInt(jobs.size()));
            job.record()
                    .ifPresentOrElse(
                            Runnable::run, () -> jobs.add(new Running(job.id(), job.batch(), Optional.of(work(job)))));
        }
    }

    /** Does a job's work in the world, and returns what is left to record. */
    private Runnable work(Running job) {
        Outcomes outcomes = new Outcomes(rig.state);
        List<Task> tasks = job.batch().tasks();
        Stage stage = job.batch().lane().stage();
        if (stage == Stage.RESTORE && owned(job).stream().anyMatch(world::wasShed)) {
            return () -> rig.setbacks().record(job.id(), job.batch(), Problem.DAMAGED.error("a chunk is missing"));
        }
        return switch (stage) {
            case BACKUP -> {
                List<Manifest> versions = rig.manifestsOf(job.id(), job.batch());
                versions.forEach(world::seal);
                yield () -> rig.versions().record(job.id(), job.batch(), versions);
            }
            case TRANSPORT -> {
                owned(job).forEach(world::send);
                yield () -> outcomes.arrived(job.id(), tasks);
            }
            case RESTORE -> {
                world.load(owned(job));
                yield () -> outcomes.delivered(job.id(), tasks, null);
            }
            case ARCHIVE -> {
                owned(job).forEach(world::file);
                yield () -> outcomes.delivered(job.id(), tasks, null);
            }
        };
    }

    private void fail() {
        if (!jobs.isEmpty()) {
            Running job = jobs.remove(random.nextInt(jobs.size()));
            Problem problem = random.nextInt(4) == 0 ? Problem.SPOOL_FULL : any(List.of(Problem.values()));
            if (problem == Problem.SPOOL_FULL
                    && job.batch().lane().destination().equals(STANDBY)) {
                world.standbyIsFull();
            }
            DuetException failure = problem.error("it went wrong");
            rig.setbacks()
                    .record(
                            job.id(),
                            job.batch(),
                            random.nextBoolean()
                                    ? failure
                                    : failure.about(any(List.copyOf(job.batch().tables()))));
        }
    }

    private void operate() {
        Backlog backlog = new Backlog(rig.state);
        switch (random.nextInt(6)) {
            case 0 -> new Pauses(rig.state).pause(List.of(any(LANES)));
            case 1 -> backlog.retry(List.of());
            case 2 -> backlog.evictSlowest();
            case 3 -> {
                TableName table = any(TABLES);
                backlog.cancel(List.of(table), false);
                jobs.forEach(job -> job.batch().tasks().stream()
                        .filter(task -> task.tables().contains(table))
                        .forEach(task -> disowned.add(task.id())));
            }
            default -> new Pauses(rig.state).resume(LANES);
        }
    }

    private void welcomeBack() {
        Backlog backlog = new Backlog(rig.state);
        backlog.awaitedDestinations().forEach(backlog::welcomeBack);
    }

    private void sweep() {
        for (String site : List.of(PRIMARY, STANDBY)) {
            world.sweep(site, new SpoolUse(rig.state).dead(site, world.listing(site)));
        }
    }

    private void prune() {
        Requests requests = new Requests(rig.state);
        List<UUID> settled = requests.settled(1000);
        settled.forEach(world.queue::remove);
        if (!jobs.isEmpty() && random.nextInt(5) == 0) {
            crash();
        } else {
            requests.markPruned(settled);
        }
    }

    /** The next term starts as {@link Term} does, and may itself be cut short after any step. */
    private void crash() {
        jobs.clear();
        any(List.<Runnable>of(rig::kill, rig::kill, rig::stopCleanly, rig::loseTheDatabase))
                .run();
        for (Runnable step : List.<Runnable>of(
                this::poll,
                () -> new Backlog(rig.state).keepOnly(world.queue.keySet(), 1, DESTINATIONS),
                this::adopt,
                rig::freeOldJobs)) {
            if (random.nextInt(10) == 0) {
                crash();
                return;
            }
            step.run();
        }
    }

    private void adopt() {
        rig.versions().unknown(world.sealed.keySet()).stream()
                .sorted(Comparator.comparing(Folder::version).reversed())
                .forEach(folder -> {
                    rig.versions().adopt(world.sealed.get(folder));
                    world.adopted(folder);
                });
    }

    private boolean reached(Wish wish, String destination) {
        return wish.tables().stream().allMatch(table -> world.hasNewer(destination, table, wish.after()));
    }

    private List<Task> owned(Running job) {
        return job.batch().tasks().stream()
                .filter(task -> !disowned.contains(task.id()))
                .toList();
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
