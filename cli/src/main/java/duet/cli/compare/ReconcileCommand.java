package duet.cli.compare;

import duet.cli.ConfiguredCommand;
import duet.cli.ExitStatus;
import duet.cli.Output;
import duet.cli.ProgressBar;
import duet.cli.Waiting;
import duet.config.Config;
import duet.model.DuetException;
import duet.model.Units;
import duet.sites.Roles;
import duet.sites.Sites;
import duet.sites.compare.ArchiveGaps;
import duet.sites.compare.Comparison;
import duet.sites.compare.Finding;
import duet.sites.compare.Repairs;
import duet.warehouse.site.RequestQueue;
import java.util.List;
import java.util.UUID;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "reconcile",
        description =
                "Enqueue the tables that a standby or an archive lacks or that have changed, and list those that only a standby has.")
public final class ReconcileCommand extends ConfiguredCommand {
    @Option(names = "--dry-run", description = "List them, and enqueue nothing.")
    private boolean dryRun;

    @Mixin
    private Waiting waiting;

    @Mixin
    private Output output;

    @Override
    protected int run(Config config) {
        try (Sites sites = openSites(config)) {
            Roles roles = sites.roles();
            VerifyCommand.requireAny(config, roles);
            List<Finding> findings;
            try (ProgressBar bar = new ProgressBar()) {
                findings =
                        Comparison.ofFingerprints(roles).ofAll(config.tables(), percent -> bar.show(percent, 100, "%"));
            }
            VerifyCommand.print(output, findings);
            boolean archivesSeen = reconcileArchives(config, roles, findings);
            int status = ExitStatus.DONE;
            if (!dryRun) {
                List<UUID> requests = Repairs.enqueue(roles.primary(), findings, RequestQueue.UNATTENDED);
                System.err.println("Enqueued " + Units.count(requests.size(), "table") + ".");
                status = waiting.forRequests(requests, roles, config, () -> openState(config));
            }
            return status == ExitStatus.DONE && !archivesSeen ? ExitStatus.FAILED : status;
        }
    }

    /** Returns whether all could be read. One that cannot must not keep the standbys from their repair. */
    private boolean reconcileArchives(Config config, Roles roles, List<Finding> findings) {
        boolean all = true;
        for (String archive : config.archives().names()) {
            try {
                ArchiveGaps gaps =
                        ArchiveGaps.ofAll(roles, archive, config.tables()).besides(findings);
                if (!dryRun) {
                    gaps.enqueue(roles.primary());
                }
                if (gaps.size() > 0) {
                    Output.say("The " + gaps.describe() + (dryRun ? "." : ". Enqueued for it alone."));
                }
            } catch (DuetException e) {
                Output.say("duet: could not compare archive " + archive + ": " + e.getMessage());
                all = false;
            }
        }
        return all;
    }
}
