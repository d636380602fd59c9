package duet.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import duet.model.Folder;
import duet.model.JobId;
import duet.model.Run;
import duet.model.Stage;
import duet.model.TableName;
import duet.model.VersionId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class PublicationTest {
    private static final Instant START = Instant.parse("2027-01-01T00:00:00Z");

    private final List<Publication.Tie> ties = new ArrayList<>();
    private final List<Task> tasks = new ArrayList<>();

    @Test
    void aRunWaitsForItsCloseAndItsLastTable() {
        Run open = run(null);
        Run late = run(9);
        Run whole = run(9);
        add(open, "s.a", 1, Stage.RESTORE);
        add(late, "s.b", 2, Stage.RESTORE);
        add(late, "s.c", 3, Stage.TRANSPORT);
        List<Task> both = List.of(add(whole, "s.d", 4, Stage.RESTORE), add(whole, "s.e", 5, Stage.RESTORE));
        Publication publication = new Publication(ties, tasks);
        assertThat(publication.of(open)).isEmpty();
        assertThat(publication.of(late)).isEmpty();
        assertThat(publication.of(whole)).isEqualTo(both);
    }

    @Test
    void runsThatShareATableWhileBothAreOpenAppearTogether() {
        Run first = run(5);
        Run second = run(9);
        add(first, "s.shared", 1, Stage.RESTORE);
        add(second, "s.shared", 2, Stage.RESTORE);
        add(second, "s.own", 7, Stage.RESTORE);
        assertThat(new Publication(ties, tasks).of(first)).containsExactlyInAnyOrderElementsOf(tasks);
    }

    @Test
    void aLaterRunDoesNotHoldUpOneThatWasClosedBefore() {
        Run first = run(5);
        Task own = add(first, "s.shared", 1, Stage.RESTORE);
        add(run(null), "s.shared", 6, Stage.RESTORE);
        assertThat(new Publication(ties, tasks).of(first)).containsExactly(own);
    }

    private static Run run(Integer closedAt) {
        return new Run(UUID.randomUUID(), "run", "etl", START, closedAt == null ? null : START.plusSeconds(closedAt));
    }

    private Task add(Run run, String table, int second, Stage stage) {
        Task task = new Task(
                second,
                stage,
                TaskState.WAITING,
                new Folder(new VersionId(1, second), JobId.random()),
                Set.of(TableName.parse(table)),
                1,
                true,
                Task.Sharing.ALLOWED,
                "etl",
                new Task.Troubles(0, 0, 0, null, Duration.ZERO));
        tasks.add(task);
        ties.add(new Publication.Tie(run, task.id(), START.plusSeconds(second)));
        return task;
    }
}
