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
import duet.state.Notices;
import duet.state.Readings;
import duet.state.StateDatabase;
import duet.state.Subject;
import duet.state.Timetable;
import duet.state.Topic;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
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
    private final Notices notices;
    private final Readings readings;

    ArchiveChores(Config config, Roles roles, StateDatabase state, String archive) {
        this.archive = archive;
        this.config = config;
        location = config.archives().get(archive);
        care = new ArchiveCare(config, roles.primary(), archive);
        timetable = new Timetable(state);
        notices = new Notices(state);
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
            whenDue(chores, Topic.POINT.about(archive), () -> timetable.since(pointAt), this::recordPoint);
        }
        if (location.retention().window() != null) {
            whenDue(chores, Topic.EXPIRY.about(archive), () -> Duration.ofDays(1), this::expire);
        }
    }

    private void whenDue(Chores chores, Subject subject, Supplier<Duration> period, Runnable work) {
        String name = subject.text();
        Cache<String, DuetException> lastFailure =
                CacheBuilder.newBuilder().expireAfterWrite(AFTER_FAILURE).build();
        chores.every(LOOK, subject, () -> {
            DuetException recent = lastFailure.getIfPresent(name);
            if (recent != null) {
                throw recent;
            }
            if (timetable.isDue(name, period.get())) {
                try {
                    work.run();
                } catch (DuetException e) {
                    lastFailure.put(name, e);
                    throw e;
                }
                timetable.ran(name);
            }
        });
    }

    private void recordPoint() {
        RestorePoint point = care.recordPoint(null);
        LOG.info(
                "{}: restore point {} holds {}",
                archive,
                point.name(),
                Units.count(point.tables().size(), "table"));
        notePoint(point.at());
        Subject subject = Topic.INCOMPLETE_POINT.about(archive);
        if (point.lacking().isEmpty()) {
            notices.withdraw(subject);
        } else {
            notices.post(
                    subject,
                    "restore point " + point.name() + " lacks " + Units.some(point.lacking())
                            + ". See: duet archive list --points --json");
        }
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
        Optional.ofNullable(size.newestPoint()).ifPresent(this::notePoint);
    }

    private void notePoint(Instant time) {
        readings.record(Readings.POINT_AT + archive, time.getEpochSecond());
    }
}
