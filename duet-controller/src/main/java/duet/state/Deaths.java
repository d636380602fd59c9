package duet.state;

import duet.model.JobId;
import duet.schedule.Batch;
import java.util.Map;
import java.util.function.Consumer;

/** What a controller was doing when it died. {@link Leadership} notes the death as it takes over. */
public final class Deaths {
    private final StateDatabase state;

    /** The controller, by its host and process id, and its jobs. */
    public record Death(String controller, Map<JobId, Batch> jobs) {}

    public Deaths(StateDatabase state) {
        this.state = state;
    }

    /** Hands over a death until that has once succeeded. Call it before any job is started. */
    public void settle(Consumer<Death> account) {
        state.read(db -> db.select("select died from controller where died is not null")
                        .mapTo(String.class)
                        .findOne()
                        .map(controller -> new Death(controller, Tasks.running(db))))
                .ifPresent(death -> {
                    account.accept(death);
                    state.write(db -> db.execute("update controller set died = null"));
                });
    }
}
