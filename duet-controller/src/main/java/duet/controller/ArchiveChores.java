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
import duet.state.Timetable;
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
    private final ArchiveCare upkeep;
    private final Timetable housekeeping;
    private final Notices notices;
    private final Readings readings;

    ArchiveChores(Config config, Roles roles, StateDatabase state, String archive) {
        this.archive = archive;
        this.config = config;
        location = config.archives().get(archive);
        upkeep = new ArchiveCare(config, roles.primary(), archive);
        housekeeping = new Timetable(state);
        notices = new Notices(state);
        readings = new Readings(state);
    }

    void start(Chores chores) {
        RateLimiter hourly = RateLimiter.create(1.0 / 3600);
        AtomicBoolean measured = new AtomicBoolean();
        // The first run, at the start, also reports an archive that is empty or cannot be written.
        chores.every(LOOK, Notices.ARCHIVE + archive, () -> {
            if (hourly.tryAcquire() || !measured.get()) {
                measured.set(false);
                measure();
                measured.set(true);
            }
        });
        config.schedule()
                .syncSchema()
                .ifPresent(period -> whenDue(chores, "schema for " + archive, () -> period, upkeep::fileSchema));
        LocalTime pointAt = location.pointAt();
        if (pointAt != null) {
            whenDue(chores, Notices.POINT + archive, () -> Chores.since(pointAt), this::recordPoint);
        }
        if (location.retention().window() != null) {
            whenDue(chores, "expiry of " + archive, () -> Duration.ofDays(1), this::expire);
        }
    }

    private void whenDue(Chores chores, String name, Supplier<Duration> period, Runnable work) {
        Cache<String, DuetException> lastFailure =
                CacheBuilder.newBuilder().expireAfterWrite(AFTER_FAILURE).build();
        chores.every(LOOK, name, () -> {
            DuetException recent = lastFailure.getIfPresent(name);
            if (recent != null) {
                throw recent;
            }
            if (housekeeping.isDue(name, period.get())) {
                try {
                    work.run();
                } catch (DuetException e) {
                    lastFailure.put(name, e);
                    throw e;
                }
                housekeeping.ran(name);
            }
        });
    }

    private void recordPoint() {
        RestorePoint point = upkeep.recordPoint(null);
        LOG.info(
                "{}: restore point {} holds {}",
                archive,
                point.name(),
                Units.count(point.tables().size(), "table"));
        notePoint(point.at());
        String subject = "backup in " + archive;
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
        Expired expired = upkeep.expire(false);
        LOG.info(
                "{}: expired {} and freed {}",
                archive,
                Units.count(expired.versions().size(), "version"),
                Units.bytes(expired.freedBytes()));
        measure();
    }

    private void measure() {
        ArchiveCalls.Size size = upkeep.measure();
        housekeeping.recordSize(archive, size.bytes());
        Optional.ofNullable(size.newestPoint()).ifPresent(this::notePoint);
    }

    private void notePoint(Instant time) {
        readings.record(Readings.POINT_AT + archive, time.getEpochSecond());
    }
}
