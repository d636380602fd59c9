package duet.operations.failover;

import java.util.ArrayList;
import java.util.List;

/**
 * What has gone wrong before the promoted hook.
 *
 * @param databases those that are not promoted. A repeat may still take them back to a point, so nobody must be sent there yet
 */
record Shortfalls(List<String> databases, List<String> hooks) {
    Shortfalls withHooks(List<String> failed) {
        return new Shortfalls(databases, failed);
    }

    /** Runs the promoted hook unless it must wait. Returns all that has failed. */
    List<String> after(Hooks last) {
        List<String> failures = new ArrayList<>(hooks);
        databases.forEach(
                database -> failures.add(
                        "database " + database
                                + " is not promoted, and the promoted hook waits for it. To go on without it, list the others in databases"));
        if (databases.isEmpty()) {
            last.promoted().ifPresent(failures::add);
        }
        return failures;
    }
}
