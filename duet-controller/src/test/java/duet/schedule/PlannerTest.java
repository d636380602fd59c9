package duet.schedule;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import duet.model.Folder;
import duet.model.JobId;
import duet.model.Problem;
import duet.model.Stage;
import duet.model.TableName;
import duet.model.VersionId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlannerTest {
    private static final Task.Troubles NO_TROUBLES = new Task.Troubles(0, 0, 0, null, Duration.ZERO);
    private static final JobId JOB = JobId.random();
    private static final long BATCH_BYTES = 1000;

    private final Planner planner = new Planner(BATCH_BYTES);

    @Test
    void aTableHasOneDumpAtATimeAndEveryDumpGetsItsTurn() {
        simulate(Lane.BACKUP, (open, batch) -> {});
    }

    @Test
    void noLoadOvertakesAnOlderVersionOfOneOfItsTables() {
        simulate(
                new Lane(Stage.RESTORE, "reserve"),
                (open, batch) -> batch.units()
                        .forEach(unit -> unit.forEach(task -> assertThat(open.stream()
                                        .filter(older -> older.id() < task.id()
                                                && !Collections.disjoint(older.tables(), task.tables())))
                                .isSubsetOf(unit))));
    }

    @Test
    void aLargeTableOrOneThatHasFailedSharesItsJobWithNoOther() {
        Task large = new Task(
                1,
                Stage.ARCHIVE,
                TaskState.WAITING,
                null,
                Set.of(table(1)),
                BATCH_BYTES,
                true,
                Task.Sharing.ALLOWED,
                "",
                NO_TROUBLES);
        Task solo = new Task(
                2,
                Stage.ARCHIVE,
                TaskState.WAITING,
                null,
                Set.of(table(2)),
                1,
                true,
                Task.Sharing.SOLO,
                "",
                NO_TROUBLES);
        List<Task> small = LongStream.of(3, 4)
                .mapToObj(id -> task(id, Stage.ARCHIVE, TaskState.WAITING, Set.of(table((int) id)), true))
                .toList();
        assertThat(planner.plan(
                        new Lane(Stage.ARCHIVE, "vault"),
                        List.of(small.get(0), large, solo, small.get(1)),
                        List.of(),
                        4,
                        3))
                .extracting(Batch::tasks)
                .containsExactly(small, List.of(large), List.of(solo));
    }

    @Test
    void aBacklogOfLargeTablesLeavesRoomForASmallOne() {
        List<Task> waiting = IntStream.rangeClosed(1, 10)
                .mapToObj(id -> new Task(
                        id,
                        Stage.BACKUP,
                        TaskState.WAITING,
                        null,
                        Set.of(table(id)),
                        id < 10 ? 2 * BATCH_BYTES : 1,
                        true,
                        Task.Sharing.ALLOWED,
                        "",
                        NO_TROUBLES))
                .toList();
        assertThat(planner.plan(Lane.BACKUP, waiting, waiting, 4, 3))
                .extracting(batch -> batch.tasks().get(0).id())
                .containsExactly(1L, 2L, 3L, 10L);
    }

    @Test
    void everyRunOfFailuresThatAreTheTablesOwnEndsAndNoOtherDoes() {
        RetryPolicy policy = new RetryPolicy(8, Duration.ofSeconds(1), Duration.ofMinutes(5));
        Random random = new Random(7);
        for (int round = 0; round < 2000; round++) {
            Stage stage = Stage.values()[random.nextInt(4)];
            int attempts = 0;
            for (int deferrals = 0; deferrals < 200; deferrals++) {
                Problem problem = Problem.values()[random.nextInt(Problem.values().length)];
                Verdict verdict = policy.judge(
                        new Task(
                                1,
                                stage,
                                TaskState.RUNNING,
                                null,
                                Set.of(),
                                0,
                                true,
                                Task.Sharing.ALLOWED,
                                "",
                                new Task.Troubles(attempts, deferrals, 0, problem, Duration.ZERO)),
                        problem);
                if (Set.of(Problem.BUSY, Problem.UNAVAILABLE, Problem.SPOOL_FULL)
                        .contains(problem)) {
                    assertThat(((Verdict.Defer) verdict).delay())
                            .isPositive()
                            .isLessThanOrEqualTo(policy.longestDelay());
                } else if (verdict instanceof Verdict.Retry retry) {
                    attempts++;
                    assertThat(attempts).isLessThan(policy.attempts());
                    assertThat(retry.from()).isLessThanOrEqualTo(stage);
                }
            }
        }
    }

    @Test
    void noStateIsReachedFromOneThatHasEndedAndOnlyARunningTaskIsDone() {
        assertThat(Stream.of(TaskState.values()).flatMap(state -> state.sources().stream()))
                .noneMatch(TaskState::hasEnded);
        assertThat(TaskState.DONE.sources()).containsExactly(TaskState.RUNNING);
    }

    /** Lets random tasks come due, arrive, run and end, seen through a narrow window, until none is left. */
    private void simulate(Lane lane, BiConsumer<Collection<Task>, Batch> rule) {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            Map<Long, Task> open = new TreeMap<>();
            for (long id = 1; id <= 25; id++) {
                Set<TableName> tables = random.ints(1 + random.nextInt(3), 0, 12)
                        .mapToObj(PlannerTest::table)
                        .collect(toSet());
                open.put(
                        id,
                        task(
                                id,
                                lane.stage() == Stage.RESTORE && random.nextBoolean() ? Stage.TRANSPORT : lane.stage(),
                                TaskState.WAITING,
                                tables,
                                random.nextBoolean()));
            }
            List<Batch> running = new ArrayList<>();
            for (int pass = 0; !open.isEmpty(); pass++) {
                assertThat(pass).as("passes with seed %d", seed).isLessThan(500);
                List<Task> candidates = open.values().stream()
                        .filter(task -> task.stage() == lane.stage() && task.state() == TaskState.WAITING && task.due())
                        .limit(6)
                        .toList();
                List<Task> neighbours = open.values().stream()
                        .filter(task -> !Collections.disjoint(task.tables(), Batch.tablesOf(candidates)))
                        .toList();
                List<Batch> planned = planner.plan(lane, candidates, neighbours, 3 - running.size(), 0);
                planned.forEach(batch -> rule.accept(open.values(), batch));
                running.addAll(planned);
                assertThat(running).hasSizeLessThanOrEqualTo(3);
                assertThat(running.stream()
                                .flatMap(batch -> batch.units().stream())
                                .flatMap(unit -> Batch.tablesOf(unit).stream()))
                        .doesNotHaveDuplicates();
                planned.forEach(batch -> batch.tasks()
                        .forEach(task -> open.put(
                                task.id(), task(task.id(), task.stage(), TaskState.RUNNING, task.tables(), true))));
                if (!running.isEmpty() && random.nextBoolean()) {
                    running.remove(random.nextInt(running.size())).tasks().forEach(task -> open.remove(task.id()));
                }
                open.replaceAll((id, task) ->
                        random.nextInt(5) == 0 ? task(id, lane.stage(), task.state(), task.tables(), true) : task);
            }
        }
    }

    private static Task task(long id, Stage stage, TaskState state, Set<TableName> tables, boolean due) {
        return new Task(
                id,
                stage,
                state,
                new Folder(new VersionId(1, id), JOB),
                tables,
                10,
                due,
                Task.Sharing.ALLOWED,
                "",
                new Task.Troubles(0, 0, 0, due ? null : Problem.BUSY, Duration.ZERO));
    }

    private static TableName table(int number) {
        return new TableName("s", "t" + number);
    }
}
