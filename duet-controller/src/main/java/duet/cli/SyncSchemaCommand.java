package duet.cli;

import com.google.common.collect.Streams;
import duet.config.Config;
import duet.model.DuetException;
import duet.sites.Roles;
import duet.sites.SchemaCarrier;
import duet.sites.Site;
import duet.sites.Sites;
import duet.warehouse.schema.SchemaReport;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "sync-schema",
        description =
                "Carry everything that is not a table to each standby: roles, types, functions, views, sequences and the like.")
final class SyncSchemaCommand extends ConfiguredCommand {
    @Option(names = "--dry-run", description = "List the changes, and make none.")
    private boolean dryRun;

    @Mixin
    private Output output;

    @Override
    int run(Config config) {
        try (Sites sites = openSites(config)) {
            Roles roles = sites.roles();
            Map<String, SchemaReport> reports = new LinkedHashMap<>();
            for (Site standby : roles.standbys()) {
                try {
                    reports.put(standby.name(), SchemaCarrier.carry(sites, roles, standby, dryRun));
                } catch (DuetException e) {
                    reports.put(
                            standby.name(),
                            new SchemaReport(
                                    List.of(),
                                    List.of(new SchemaReport.Failure("everything", e.getMessage())),
                                    List.of()));
                }
            }
            output.print(reports, () -> reports.forEach(this::print));
            return reports.values().stream().allMatch(report -> report.failed().isEmpty())
                    ? ExitStatus.DONE
                    : ExitStatus.FAILED;
        }
    }

    private void print(String site, SchemaReport report) {
        String verb = dryRun ? "to apply" : "applied";
        Streams.concat(
                        report.applied().stream().map(change -> verb + ": " + change),
                        report.onlyOnStandby().stream().map(object -> "only on the standby: " + object),
                        report.failed().stream()
                                .map(failure -> "FAILED: " + failure.object() + ": " + failure.reason()),
                        Stream.of(report.applied().size() + " " + verb + ", "
                                + report.failed().size() + " failed"))
                .forEach(line -> System.out.println(site + ": " + Grid.printable(line)));
    }
}
