package duet.sites.points;

import duet.archive.host.RestorePoint;
import duet.config.Config;
import duet.formats.heaps.Baselines;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import duet.sites.ArchiveCare;
import duet.sites.Filing;
import duet.sites.Site;
import duet.transport.Job;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records one restore point. A table that ETL rebuilds between the snapshot and its turn cannot be read as the snapshot has it. Then
 * all starts again, with that table first, and what was dumped so far need not be dumped again.
 */
public final class PointMaker {
    private static final Logger LOG = LoggerFactory.getLogger(PointMaker.class);
    private static final int ATTEMPTS = 3;

    /** Each that cannot be dumped at all costs an attempt of its own. */
    private static final int MOST_UNDUMPABLE = 50;

    private final Config config;
    private final Site primary;
    private final String archive;
    private final @Nullable Baselines baselines;
    private final ArchiveCare care;

    public PointMaker(Config config, Site primary, String archive, @Nullable Baselines baselines) {
        this.config = config;
        this.primary = primary;
        this.archive = archive;
        this.baselines = baselines;
        care = new ArchiveCare(config, primary, archive);
    }

    /** Without a name, it is called after its day. */
    public RestorePoint record(@Nullable String name) {
        Set<TableName> first = new TreeSet<>();
        Set<TableName> undumpable = new TreeSet<>();
        for (int attempt = 1; ; ) {
            try (Job job = Filing.newJob(primary)) {
                PointAttempt made = new PointAttempt(job, primary, archive, config.tables()::matches);
                Instant at = primary.backup(table -> Optional.empty(), baselines)
                        .underOneSnapshot(
                                job, first, database -> made.run(database, first, undumpable, care::fileSchema));
                if (made.missed().isEmpty() || attempt++ == ATTEMPTS) {
                    RestorePoint point = made.point(
                            name != null ? name : "daily-" + LocalDate.ofInstant(at, ZoneId.systemDefault()), at);
                    care.record(point);
                    return point;
                }
                LOG.info(
                        "{}: the restore point starts again, since {} could not be read under its snapshot",
                        archive,
                        Units.some(made.missed()));
                first.addAll(made.missed());
            } catch (DuetException e) {
                TableName table = e.table().orElseThrow(() -> e);
                if (e.problem() == Problem.UNAVAILABLE || undumpable.size() == MOST_UNDUMPABLE) {
                    throw e;
                }
                LOG.warn("{}: the restore point starts again: {}", archive, e.getMessage());
                if ((e.problem() == Problem.REFUSED || !first.add(table)) && !undumpable.add(table)) {
                    throw e;
                }
            }
        }
    }
}
