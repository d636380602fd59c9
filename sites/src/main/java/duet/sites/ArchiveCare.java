package duet.sites;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.archive.Damage;
import duet.archive.host.ArchiveCalls;
import duet.archive.host.Expired;
import duet.archive.host.Mender;
import duet.archive.host.RestorePoint;
import duet.config.Config;
import duet.model.Folder;
import duet.model.TableName;
import duet.model.VersionId;
import duet.transport.Job;
import duet.transport.rpc.Call;
import duet.warehouse.UserTables;
import duet.warehouse.schema.DumpPrograms;
import duet.warehouse.schema.SchemaImage;
import duet.warehouse.schema.SchemaSite;
import duet.warehouse.site.SiteClock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has the agent on the primary's coordinator file schemas and restore points in one archive, expire it and mend it. */
public final class ArchiveCare {
    private static final Logger LOG = LoggerFactory.getLogger(ArchiveCare.class);

    private final Config config;
    private final Site primary;
    private final String archive;

    public ArchiveCare(Config config, Site primary, String archive) {
        this.config = config;
        this.primary = primary;
        this.archive = archive;
    }

    /** Returns the time that it is filed under: the primary's, like that of every snapshot. */
    @CanIgnoreReturnValue
    public Instant fileSchema() {
        try (Job job = primary.newJob()) {
            DumpPrograms programs = SchemaCarrier.programs(job, primary);
            SchemaImage image = primary.sessions()
                    .call(session -> SchemaImage.read(
                            new SchemaSite(session, programs),
                            (name, failure) ->
                                    LOG.warn("{} is left out of the archived schema: {}", name, failure.getMessage())));
            Instant now = primary.sessions().call(SiteClock::now);
            boolean encrypted = config.archives().get(archive).isEncrypted();
            call(new ArchiveCalls.FileSchema(archive, now, (encrypted ? image : image.withoutSecrets()).toJson()));
            return now;
        }
    }

    /** Without a name, it is called after its day. */
    public RestorePoint recordPoint(@Nullable String name) {
        List<TableName> tables = primary.sessions().call(UserTables::list).stream()
                .filter(config.tables()::matches)
                .toList();
        Instant at = fileSchema();
        return call(new ArchiveCalls.RecordPoint(
                archive, name != null ? name : "daily-" + LocalDate.ofInstant(at, ZoneId.systemDefault()), at, tables));
    }

    /** Tells {@code removed} of each version that goes, oldest first. */
    public Expired expire(boolean dryRun, Consumer<VersionId> removed) {
        Expired expired = call(new ArchiveCalls.Expire(archive, dryRun));
        for (long told = 0; told < expired.versions(); ) {
            List<VersionId> page = call(new ArchiveCalls.NameExpired(archive)).versions();
            page.forEach(removed);
            told += page.size();
        }
        return expired;
    }

    public ArchiveCalls.Size measure() {
        return call(new ArchiveCalls.Measure(archive));
    }

    public void mend(Damage damage, String from) {
        Folder version = damage.version();
        call(
                version != null
                        ? new Mender.MendVersion(archive, from, version)
                        : new Mender.MendDated(archive, from, damage.key()));
    }

    @CanIgnoreReturnValue
    private <R> R call(Call<R> call) {
        try (Job job = primary.newJob()) {
            return job.call(primary.agents(), primary.topology().coordinator(), call);
        }
    }
}
