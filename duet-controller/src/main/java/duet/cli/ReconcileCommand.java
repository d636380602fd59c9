package duet.cli;

import duet.compare.Comparison;
import duet.compare.Finding;
import duet.compare.Repairs;
import duet.config.Config;
import duet.model.Units;
import duet.sites.Roles;
import duet.sites.Sites;
import duet.warehouse.site.RequestQueue;
import java.util.List;
import java.util.UUID;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "reconcile",
        description = "Enqueue the tables that are missing or have changed, and list those that only a standby has.")
final class ReconcileCommand extends ConfiguredCommand {
    @Option(names = "--dry-run", description = "List them, and enqueue nothing.")
    private boolean dryRun;

    @Mixin
    private Waiting waiting;

    @Mixin
    private Output output;

    @Override
    int run(Config config) {
        try (Sites sites = openSites(config)) {
            Roles roles = sites.roles();
            List<Finding> findings;
            try (ProgressBar bar = new ProgressBar()) {
                findings = new Comparison(roles, false).ofAll(config.tables(), percent -> bar.show(percent, 100, "%"));
            }
            VerifyCommand.print(output, findings);
            if (dryRun) {
                return ExitStatus.DONE;
            }
            List<UUID> requests = Repairs.enqueue(roles.primary(), findings, RequestQueue.UNATTENDED);
            System.err.println("Enqueued " + Units.count(requests.size(), "table") + ".");
            return waiting.forRequests(requests, roles, config, () -> openState(config));
        }
    }
}
