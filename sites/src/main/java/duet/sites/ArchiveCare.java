package duet.sites;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.archive.Damage;
import duet.archive.host.ArchiveCalls;
import duet.archive.host.Expired;
import duet.archive.host.Mender;
import duet.archive.host.RestorePoint;
import duet.config.Config;
import duet.model.Folder;
import duet.model.VersionId;
import duet.transport.Job;
import duet.transport.rpc.Call;
import duet.warehouse.schema.DumpPrograms;
import duet.warehouse.schema.SchemaImage;
import duet.warehouse.schema.SchemaSite;
import duet.warehouse.site.SiteClock;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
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

    /** Under the primary's time, like every snapshot. */
    public void fileSchema() {
        fileSchema(primary.sessions().call(SiteClock::now));
    }

    public void fileSchema(Instant at) {
        try (Job job = primary.newJob()) {
            DumpPrograms programs = SchemaCarrier.programs(job, primary);
            SchemaImage image = primary.sessions()
                    .call(session -> SchemaImage.read(
                            new SchemaSite(session, programs),
                            (name, failure) ->
                                    LOG.warn("{} is left out of the archived schema: {}", name, failure.getMessage())));
            boolean encrypted = config.archives().get(archive).isEncrypted();
            call(new ArchiveCalls.FileSchema(archive, at, (encrypted ? image : image.withoutSecrets()).toJson()));
        }
    }

    public void record(RestorePoint point) {
        call(new ArchiveCalls.RecordPoint(archive, point));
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
