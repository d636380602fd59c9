package duet.operations.restore;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.archive.Archived;
import duet.archive.host.Archive;
import duet.archive.host.ArchiveLocation;
import duet.archive.host.ArchiveLocations;
import duet.model.InstallationId;
import duet.model.Problem;
import duet.model.TableName;
import duet.sites.Site;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Restores from one archive to one site. It needs neither another site nor the state database. */
public final class ArchiveRestore {
    private final ArchiveLocations archives;
    private final String archive;
    private final Site site;

    public ArchiveRestore(ArchiveLocations archives, String archive, Site site) {
        this.archives = archives;
        this.archive = archive;
        this.site = site;
    }

    /** Restores a table's newest version under another name, in place of any earlier copy. Returns what it was copied from. */
    @CanIgnoreReturnValue
    public Archived copy(TableName table, TableName as) {
        requireOwnArchive();
        RestorePlan plan = plan(RestoreOrder.copyOf(table, as));
        for (String reason : run(plan, null, bytes -> {}).failed().values()) {
            throw Problem.FAILED.error(reason);
        }
        return plan.steps().get(0).target();
    }

    /** Throws unless the archive is that of the site's installation or, for a site without Duet, of a database of its name. */
    public void requireOwnArchive() {
        ArchiveLocation location = archives.get(archive);
        InstallationId owner = Archive.read(location, Archive::owner);
        if (!site.identity().mayUse(owner)) {
            throw owner.refusal(
                    "the archive at " + location,
                    "To restore its tables to site " + site.name() + " all the same, give --foreign");
        }
    }

    public RestorePlan plan(RestoreOrder order) {
        ArchiveLocation location = archives.get(archive);
        return Archive.read(location, new RestorePlanner(site, order)::plan);
    }

    /** The changes of roles, owners, grants and policies that the plan would make. */
    public List<String> access(RestorePlan plan) {
        return Stream.concat(
                        RestoreRun.restoreSchema(site, plan, session -> {}, true).access().stream(),
                        AccessChanges.preview(site, plan).stream())
                .toList();
    }

    /** Tells {@code progress} how many of the plan's bytes are done. A table that fails does not stop the others. A seed needs its access. */
    public RestoreOutcome run(RestorePlan plan, @Nullable SeedAccess seed, LongConsumer progress) {
        return new RestoreRun(archives, archive, site, plan, seed, progress).run();
    }
}
