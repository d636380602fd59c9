package duet.metrics;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import duet.state.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The series. Their number depends on the stages, sites and archives, never on the tables. */
final class StatusMetrics {
    private StatusMetrics() {}

    /** With several databases, the usual names are of all together, so that no dashboard or rule overlooks one. */
    static List<Series> of(Map<String, Status> byDatabase) {
        Map<String, List<Series>> own =
                Maps.toMap(byDatabase.keySet(), name -> of(requireNonNull(byDatabase.get(name))));
        List<Series> series = new ArrayList<>();
        Multimaps.index(Iterables.concat(own.values()), Series::graphiteName)
                .asMap()
                .forEach((name, alike) -> {
                    // What never happened in one database has no age.
                    if (alike.size() == own.size() || !name.contains("_age_")) {
                        alike.stream().reduce(Series::and).ifPresent(series::add);
                    }
                });
        if (own.size() > 1) {
            own.forEach((name, some) -> some.forEach(one -> series.add(one.of(name))));
        }
        return series;
    }

    private static List<Series> of(Status status) {
        List<Series> series = new ArrayList<>();
        for (Status.StageLoad load : status.stages()) {
            BiConsumer<String, @Nullable Number> stage =
                    adder(series, "stage", load.stage().label());
            stage.accept("objects.*.waiting", load.waiting());
            stage.accept("objects.*.running", load.running());
            stage.accept("objects.*.done", load.done());
            stage.accept("errors.*.retrying", load.retrying());
            stage.accept("errors.*.failed", load.failed());
            stage.accept("wait_seconds.*.oldest", load.oldestWaitSeconds());
            stage.accept("wait_seconds.*.mean", load.meanWaitSeconds());
            stage.accept("duration_seconds.*", load.meanDurationSeconds());
            stage.accept("busy_threads.*", load.busyThreads());
            stage.accept("bytes.*", load.doneBytes());
        }
        for (Status.Destination one : status.destinations()) {
            BiConsumer<String, @Nullable Number> destination = adder(series, "destination", one.name());
            destination.accept("lag_seconds.*", one.lagSeconds());
            destination.accept("pending.*", one.pending());
            destination.accept("at_risk_tables.*", one.atRiskTables());
            destination.accept("overdue.*", one.overdue());
            destination.accept("archive_bytes.*", one.bytes());
            destination.accept("restore_point_age_seconds.*", ageOf(one.restorePointAt()));
            destination.accept(
                    "standby_lag_seconds.*", one.kind() == Status.Destination.Kind.STANDBY ? one.lagSeconds() : null);
        }
        Multimaps.index(status.spools(), Status.Spool::site).asMap().forEach((name, spools) -> {
            BiConsumer<String, @Nullable Number> site = adder(series, "site", name);
            site.accept(
                    "spool.*.used_bytes",
                    spools.stream().mapToLong(Status.Spool::usedBytes).sum());
            site.accept(
                    "spool.*.fullest_ratio",
                    spools.stream().mapToDouble(Status.Spool::share).max().orElse(0));
        });
        BiConsumer<String, @Nullable Number> all = adder(series, "", "");
        all.accept("failed_tables", status.failedTables());
        all.accept("unprotected_tables", status.unprotectedTables());
        all.accept("unprotected_databases", status.unprotectedDatabases().size());
        all.accept(
                "open_runs",
                status.runs().stream().filter(run -> run.closedAt() == null).count());
        all.accept("watch_age_seconds", ageOf(status.assurance().lookedAt()));
        all.accept("sweep_age_seconds", ageOf(status.assurance().sweptAt()));
        all.accept("verify_age_seconds", ageOf(status.assurance().verifiedAt()));
        all.accept("drill_age_seconds", ageOf(status.assurance().drilledAt()));
        all.accept("skipped_bytes", status.skippedBytes());
        all.accept("paused_lanes", status.paused().size());
        all.accept("epoch", status.controller().epoch());
        all.accept("heartbeat", status.controller().running() ? 1 : 0);
        // Lag cannot grow for requests that nobody can poll.
        all.accept("poll_age_seconds", ageOf(status.controller().polledAt()));
        return series;
    }

    /** Leaves out the figures that are not known. */
    private static BiConsumer<String, @Nullable Number> adder(List<Series> series, String label, String labelValue) {
        return (path, value) -> {
            if (value != null) {
                series.add(new Series(path, label, labelValue, value, ""));
            }
        };
    }

    private static @Nullable Long ageOf(@Nullable Instant time) {
        return time == null
                ? null
                : Math.max(0, Duration.between(time, Instant.now()).toSeconds());
    }
}
