package duet.schedule;

import java.util.EnumSet;
import java.util.Set;

/** The states of a task, stored by name, and the only moves between them. A task that has ended leaves only history. */
public enum TaskState {
    WAITING,
    RUNNING,
    FAILED,
    DONE,
    /** A newer version, or a fresh dump, will do its work. */
    SUPERSEDED,
    /** Its chunks were given up to make room in the spool. */
    EVICTED,
    CANCELLED;

    /** The states from which a task may come to this one. */
    public Set<TaskState> sources() {
        return switch (this) {
            case WAITING -> EnumSet.of(WAITING, RUNNING, FAILED);
            case RUNNING, EVICTED -> EnumSet.of(WAITING);
            case FAILED, DONE -> EnumSet.of(RUNNING);
            case SUPERSEDED, CANCELLED -> EnumSet.of(WAITING, RUNNING, FAILED);
        };
    }

    public boolean hasEnded() {
        return compareTo(DONE) >= 0;
    }
}
