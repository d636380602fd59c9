package duet.controller;

import static duet.controller.StateRig.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import duet.model.DuetException;
import duet.model.JobId;
import duet.model.Problem;
import duet.model.Stage;
import duet.model.TableName;
import duet.schedule.Batch;
import duet.schedule.Lane;
import duet.state.Alert;
import duet.state.AlertRecords;
import duet.state.History;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SetbacksTest {
    private static final TableName POISON = new TableName("s", "poison");
    private static final TableName SALES = new TableName("s", "sales");
    private static final TableName SLOW = new TableName("s", "slow");

    private final StateRig rig = new StateRig();

    @AfterEach
    void stop() {
        rig.close();
    }

    @Test
    void aTableThatKillsTheControllerFailsByNameAndTheOthersGoOn() {
        poisonFailsAlone(jobs -> {
            rig.kill();
            rig.freeOldJobs();
        });
        assertThat(failures())
                .singleElement()
                .extracting(Alert::detail)
                .asString()
                .contains("died while this ran", "given up");
    }

    @Test
    void soDoesOneThatKillsAnAgent() {
        poisonFailsAlone(jobs -> jobs.forEach(
                (job, batch) -> rig.setbacks().record(job, batch, Problem.CRASHED.error("out of memory"))));
    }

    @Test
    void aTableOutlivesMoreKillsThanItHasAttemptsAndKeepsThemAll() {
        rig.enqueue(SALES);
        for (int kill = 0; kill <= StateRig.RETRIES.attempts(); kill++) {
            assertThat(dumps()).hasSize(1);
            rig.kill();
            rig.freeOldJobs();
        }
        assertThat(dumps().values())
                .singleElement()
                .extracting(batch -> batch.tasks().get(0).troubles().attempts())
                .isEqualTo(0);
    }

    @Test
    void aCleanStopALostStateDatabaseAndANewTermCostNothing() {
        rig.enqueue(SALES);
        for (Runnable end : List.<Runnable>of(rig::stopCleanly, rig::loseTheDatabase, () -> {})) {
            assertThat(dumps()).hasSize(1);
            end.run();
            rig.freeOldJobs();
        }
        assertThat(history(SALES)).isEmpty();
    }

    @Test
    void aDeathIsCountedOnceAlsoIfTheNextLeaderStopsBeforeItGetsToIt() {
        rig.enqueue(SALES);
        dumps();
        rig.kill();
        rig.stopCleanly();
        rig.freeOldJobs();
        dumps();
        rig.freeOldJobs();
        assertThat(history(SALES))
                .singleElement()
                .extracting(History.Step::message)
                .asString()
                .contains("attempt 2 of");
    }

    /** The last two refuse the record of the failure too. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "alter table version add constraint broken check (false)",
                "alter table step add constraint broken check (false)",
                "drop table total"
            })
    void aLastingErrorOfTheStateDatabaseEndsAsAnAlertedFailure(String damage) {
        rig.enqueue(SALES);
        sql(damage);
        for (int attempt = 0; attempt < StateRig.RETRIES.attempts(); attempt++) {
            dumps().forEach((job, batch) -> rig.setbacks()
                    .record(job, batch, catchThrowableOfType(DuetException.class, () -> dump(job, batch))));
        }
        assertThat(dumps()).isEmpty();
        assertThat(failures()).singleElement().satisfies(alert -> {
            assertThat(alert.subject()).isEqualTo("s.sales");
            assertThat(alert.detail()).contains("the state database", "given up");
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"raise disk_full", "raise lock_not_available", "perform pg_terminate_backend(pg_backend_pid())"})
    void anOutageOfTheStateDatabaseIsStillOne(String outage) {
        sql("create function away() returns trigger language plpgsql as $$begin " + outage + "; return new; end$$;"
                + " create trigger away before insert on request for each row execute function away()");
        assertThat(catchThrowableOfType(DuetException.class, () -> rig.enqueue(SALES))
                        .problem())
                .isEqualTo(Problem.UNAVAILABLE);
    }

    @Test
    void aVersionThatIsDamagedEveryTimeIsNotDumpedForEver() {
        rig.enqueue(SALES);
        for (int round = 0; round <= StateRig.RETRIES.attempts(); round++) {
            dumps().forEach(this::dump);
            rig.claim(new Lane(Stage.TRANSPORT, StateRig.STANDBY), 1)
                    .forEach((job, batch) ->
                            rig.setbacks().record(job, batch, Problem.DAMAGED.error("It will be dumped again.")));
        }
        assertThat(failures())
                .extracting(Alert::detail)
                .containsExactly("It will be dumped again. -- Dumping it again has not helped.");
    }

    /** The poison strikes before the slow table is through, whenever the two run together. */
    private void poisonFailsAlone(Consumer<Map<JobId, Batch>> death) {
        rig.enqueue(POISON, SALES, SLOW);
        for (int round = 0; round < 10; round++) {
            Map<JobId, Batch> jobs = new HashMap<>(dumps());
            boolean poisoned =
                    jobs.values().stream().anyMatch(batch -> batch.tables().contains(POISON));
            Map.copyOf(jobs).forEach((job, batch) -> {
                if (!poisoned || batch.tables().equals(Set.of(SALES))) {
                    dump(job, batch);
                    jobs.remove(job);
                }
            });
            if (poisoned) {
                death.accept(jobs);
            }
        }
        assertThat(failures()).extracting(Alert::subject).containsExactly("s.poison");
        assertThat(history(SALES)).extracting(History.Step::outcome).containsExactly("error", "done");
        assertThat(history(SLOW)).extracting(History.Step::outcome).containsExactly("error", "error", "done");
        assertThat(history(POISON))
                .hasSize(6)
                .last()
                .extracting(History.Step::outcome)
                .isEqualTo("failed");
    }

    private Map<JobId, Batch> dumps() {
        rig.clock.advance(StateRig.RETRIES.longestDelay());
        return rig.claim(Lane.BACKUP, 4);
    }

    private void dump(JobId job, Batch batch) {
        rig.versions().record(job, batch, rig.manifestsOf(job, batch));
    }

    private List<Alert> failures() {
        return new AlertRecords(rig.state).ofTasks();
    }

    private List<History.Step> history(TableName table) {
        return new History(rig.state).steps(Optional.of(table), 100);
    }
}
