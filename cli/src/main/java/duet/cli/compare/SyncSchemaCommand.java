package duet.cli.compare;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import duet.cli.ConfiguredCommand;
import duet.cli.ExitStatus;
import duet.cli.Grid;
import duet.cli.Output;
import duet.cli.SpareController;
import duet.cli.Waiting;
import duet.config.Config;
import duet.model.DuetException;
import duet.model.TableName;
import duet.sites.Roles;
import duet.sites.SchemaCarrier;
import duet.sites.Site;
import duet.sites.Sites;
import duet.sites.compare.Comparison;
import duet.sites.compare.Finding;
import duet.sites.compare.Repairs;
import duet.state.Requests;
import duet.state.StateDatabase;
import duet.warehouse.schema.SchemaReport;
import duet.warehouse.schema.SchemaSync;
import duet.warehouse.schema.SyncOptions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "sync-schema",
        description =
                "Carry everything that is not a table to each standby: roles, types, functions, views, sequences and the like.")
public final class SyncSchemaCommand extends ConfiguredCommand {
    private static final String LARGE_OBJECTS = "large objects";

    @Option(names = "--dry-run", description = "List the changes, and make none.")
    private boolean dryRun;

    @Option(
            names = "--allow-drops",
            description = "Follow all that the primary has dropped or renamed now, however much and however recently.")
    private boolean allowDrops;

    @Mixin
    private Output output;

    @Override
    protected int run(Config config) {
        try (Sites sites = openSites(config)) {
            Roles roles = sites.roles();
            Map<String, SchemaReport> reports = new LinkedHashMap<>();
            for (Site standby : roles.standbys()) {
                try {
                    SchemaReport report = SchemaCarrier.carry(
                            config.drops(),
                            roles,
                            standby,
                            SchemaSync::run,
                            allowDrops ? SyncOptions.Occasion.RELEASE : SyncOptions.Occasion.ROUTINE,
                            dryRun);
                    reports.put(standby.name(), withLargeObjects(report, config, roles.towards(standby)));
                } catch (DuetException e) {
                    reports.put(standby.name(), SchemaReport.EMPTY.withFailure("everything", e.getMessage()));
                }
            }
            output.print(reports, () -> reports.forEach(this::print));
            return reports.values().stream()
                            .allMatch(report ->
                                    report.failed().isEmpty() && report.held().isEmpty())
                    ? ExitStatus.DONE
                    : ExitStatus.FAILED;
        }
    }

    /** They travel as a table does, so this takes a controller. */
    private SchemaReport withLargeObjects(SchemaReport report, Config config, Roles roles) {
        List<Finding> findings = Comparison.ofFingerprints(roles)
                .ofAll(
                        table -> table.equals(TableName.LARGE_OBJECTS)
                                && config.tables().matches(table),
                        percent -> {});
        if (findings.stream().noneMatch(Finding::needsCopy)) {
            return report;
        }
        if (!dryRun) {
            try (StateDatabase state = openState(config)) {
                List<UUID> requests = Repairs.enqueue(roles.primary(), findings, "duet sync-schema");
                Requests.Progress progress = SpareController.during(
                        List.of(config),
                        () -> Waiting.poll(
                                state,
                                config,
                                requests,
                                Lists.transform(roles.standbys(), Site::name),
                                config.timeouts().job()));
                if (progress.delivered() == 0) {
                    return report.withFailure(
                            LARGE_OBJECTS,
                            progress.failures().stream().findFirst().orElse("they are still on their way"));
                }
            } catch (DuetException e) {
                return report.withFailure(LARGE_OBJECTS, e.getMessage());
            }
        }
        return report.withApplied(LARGE_OBJECTS + ": copy");
    }

    private void print(String site, SchemaReport report) {
        String verb = dryRun ? "to apply" : "applied";
        Streams.concat(
                        report.applied().stream().map(change -> verb + ": " + change),
                        report.onlyOnStandby().stream().map(object -> "only on the standby: " + object),
                        report.held().isEmpty()
                                ? Stream.<String>empty()
                                : Stream.of("HELD: " + SchemaReport.describeHeld(report.held())),
                        report.failed().stream()
                                .map(failure -> "FAILED: " + failure.object() + ": " + failure.reason()),
                        Stream.of(report.applied().size() + " " + verb + ", "
                                + report.failed().size() + " failed"))
                .forEach(line -> System.out.println(site + ": " + Grid.printable(line)));
    }
}
