package duet.controller;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.RateLimiter;
import duet.archive.host.ArchiveCalls;
import duet.archive.host.ArchiveLocation;
import duet.archive.host.Expired;
import duet.archive.host.RestorePoint;
import duet.config.Config;
import duet.model.DuetException;
import duet.model.Units;
import duet.sites.ArchiveCare;
import duet.sites.Roles;
import duet.sites.Site;
import duet.sites.points.PointMaker;
import duet.state.Points;
import duet.state.Readings;
import duet.state.StateDatabase;
import duet.state.StoredBaselines;
import duet.state.Subject;
import duet.state.Timetable;
import duet.state.Topic;
import java.time.Duration;
import java.time.LocalTime;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Files one archive's schemas and daily restore points, expires it and measures it, each when its time has come. */
final class ArchiveChores {
    private static final Logger LOG = LoggerFactory.getLogger(ArchiveChores.class);
    private static final Duration LOOK = Duration.ofSeconds(5);
    /** These are too heavy to repeat at once when they fail. */
    private static final Duration AFTER_FAILURE = Duration.ofMinutes(5);

    private final String archive;
    private final Config config;
    private final ArchiveLocation location;
    private final ArchiveCare care;
    private final Timetable timetable;
    private final Site primary;
    private final StateDatabase state;
    private final Set<UUID> asked = new HashSet<>();
    private final Cache<String, DuetException> lastFailures =
            CacheBuilder.newBuilder().expireAfterWrite(AFTER_FAILURE).build();
    private final Readings readings;

    ArchiveChores(Config config, Roles roles, StateDatabase state, String archive) {
        this.archive = archive;
        this.config = config;
        location = config.archives().get(archive);
        care = new ArchiveCare(config, roles.primary(), archive);
        timetable = new Timetable(state);
        primary = roles.primary();
        this.state = state;
        readings = new Readings(state);
    }

    void start(Chores chores) {
        RateLimiter hourly = RateLimiter.create(1.0 / 3600);
        AtomicBoolean measured = new AtomicBoolean();
        // The first run, at the start, also reports an archive that is empty or cannot be written.
        chores.every(LOOK, Topic.ARCHIVE.about(archive), () -> {
            if (hourly.tryAcquire() || !measured.get()) {
                measured.set(false);
                measure();
                measured.set(true);
            }
        });
        config.schedule()
                .syncSchema()
                .ifPresent(period ->
                        whenDue(chores, Topic.ARCHIVED_SCHEMA.about(archive), () -> period, care::fileSchema));
        LocalTime pointAt = location.pointAt();
        if (pointAt != null) {
            whenDue(chores, Topic.POINT.about(archive), () -> timetable.since(pointAt), () -> recordPoint(null));
        }
        if (location.retention().window() != null) {
            whenDue(chores, Topic.EXPIRY.about(archive), () -> Duration.ofDays(1), this::expire);
        }
    }

    private void whenDue(Chores chores, Subject subject, Supplier<Duration> period, Runnable work) {
        String name = subject.text();
        chores.every(LOOK, subject, () -> {
            if (timetable.isDue(name, period.get())) {
                unlessJustFailed(name, work);
                timetable.ran(name);
            }
        });
    }

    private void unlessJustFailed(String name, Runnable work) {
        DuetException recent = lastFailures.getIfPresent(name);
        if (recent != null) {
            throw recent;
        }
        try {
            work.run();
        } catch (DuetException e) {
            lastFailures.put(name, e);
            throw e;
        }
    }

    /** The request stays until all archives have the point, so each remembers that it has, and rests after a failure. */
    void recordAskedPoint(UUID request, String name) {
        if (!asked.contains(request)) {
            unlessJustFailed(name, () -> recordPoint(name));
            asked.add(request);
        }
    }

    private synchronized void recordPoint(@Nullable String name) {
        RestorePoint point = new PointMaker(config, primary, archive, StoredBaselines.toRead(state)).record(name);
        LOG.info(
                "{}: restore point {} holds {}",
                archive,
                point.name(),
                Units.count(point.tables().size(), "table"));
        new Points(state).note(archive, point);
    }

    private void expire() {
        Expired expired = care.expire(false, version -> {});
        LOG.info(
                "{}: expired {} and freed {}",
                archive,
                Units.count(expired.versions(), "version"),
                Units.bytes(expired.freedBytes()));
        measure();
    }

    private void measure() {
        ArchiveCalls.Size size = care.measure();
        readings.recordArchiveSize(archive, size.bytes());
        Optional.ofNullable(size.newestPoint())
                .ifPresent(time -> readings.record(Readings.POINT_AT + archive, time.getEpochSecond()));
    }
}
