package duet.metrics;

import duet.state.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;

/** The series. Their number depends on the stages and destinations, never on the tables. */
final class StatusMetrics {
    private StatusMetrics() {}

    static Map<String, Number> of(Status status) {
        Map<String, Number> series = new TreeMap<>();
        for (Status.StageLoad load : status.stages()) {
            String stage = load.stage().label();
            series.put("objects." + stage + ".waiting", load.waiting());
            series.put("objects." + stage + ".running", load.running());
            series.put("objects." + stage + ".done", load.done());
            series.put("errors." + stage + ".retrying", load.retrying());
            series.put("errors." + stage + ".failed", load.failed());
            series.put("wait_seconds." + stage + ".oldest", load.oldestWaitSeconds());
            series.put("wait_seconds." + stage + ".mean", load.meanWaitSeconds());
            series.put("duration_seconds." + stage, load.meanDurationSeconds());
            series.put("busy_threads." + stage, load.busyThreads());
            series.put("bytes." + stage, load.doneBytes());
        }
        for (Status.Destination destination : status.destinations()) {
            series.put("lag_seconds." + destination.name(), destination.lagSeconds());
            series.put("pending." + destination.name(), destination.pending());
        }
        // Lag cannot grow for requests that nobody can poll.
        Instant polledAt = status.controller().polledAt();
        if (polledAt != null) {
            series.put(
                    "poll_age_seconds",
                    Math.max(0, Duration.between(polledAt, Instant.now()).toSeconds()));
        }
        return series;
    }
}
