package duet.cli.archive;

import com.google.common.collect.Maps;
import duet.archive.host.Expired;
import duet.archive.host.scratch.Ranked;
import duet.archive.host.scratch.Scratch;
import duet.cli.ConfiguredCommand;
import duet.cli.Confirmation;
import duet.cli.ExitStatus;
import duet.cli.Output;
import duet.config.Config;
import duet.model.Units;
import duet.model.VersionId;
import duet.sites.ArchiveCare;
import duet.sites.Site;
import duet.sites.Sites;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "expire",
        description = "Remove the versions and restore points that an archive's keep setting does not keep.")
final class ArchiveExpireCommand extends ConfiguredCommand {
    @Mixin
    private ArchiveChoice archives;

    @Mixin
    private Confirmation confirmation;

    @Mixin
    private Output output;

    record Report(Ranked<VersionId> versions, List<Instant> points, long freedBytes, long waitingBytes) {}

    @Override
    protected int run(Config config) {
        try (Sites sites = openSites(config);
                Scratch scratch = new Scratch()) {
            Site primary = sites.roles().primary();
            Set<String> names = archives.all(config).keySet();
            Function<Boolean, Map<String, Report>> expire = dryRun -> Maps.toMap(names, name -> {
                Ranked<VersionId> versions = scratch.ranked(VersionId.class);
                Expired expired = new ArchiveCare(config, primary, name).expire(dryRun, versions::add);
                return new Report(versions, expired.points(), expired.freedBytes(), expired.waitingBytes());
            });
            Map<String, Report> plan = expire.apply(true);
            long versions = plan.values().stream()
                    .mapToLong(one -> one.versions().size())
                    .sum();
            int points =
                    plan.values().stream().mapToInt(one -> one.points().size()).sum();
            boolean allowed = versions + points == 0
                    ? !confirmation.isDryRun()
                    : confirmation.allows("This removes " + Units.count(versions, "version") + " and "
                            + Units.count(points, "restore point") + " for good. Go ahead?");
            Map<String, Report> result = allowed ? expire.apply(false) : plan;
            output.print(
                    result,
                    () -> result.forEach(
                            (name, one) -> System.out.println(name + ": " + (allowed ? "removed " : "would remove ")
                                    + Units.count(one.versions().size(), "version") + ", "
                                    + Units.count(one.points().size(), "restore point") + " and "
                                    + Units.bytes(one.freedBytes())
                                    + " of chunks; " + Units.bytes(one.waitingBytes())
                                    + " more can go after the grace period")));
        }
        return ExitStatus.DONE;
    }
}
