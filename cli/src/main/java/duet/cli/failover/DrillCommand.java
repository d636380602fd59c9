package duet.cli.failover;

import duet.cli.ConfiguredCommand;
import duet.cli.ExitStatus;
import duet.cli.Grid;
import duet.cli.Output;
import duet.config.Config;
import duet.model.Problem;
import duet.operations.drill.Drill;
import duet.operations.drill.DrillReport;
import duet.sites.Sites;
import duet.state.Readings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "drill",
        description =
                "Prove that a failover would work, and write a dated report. Changes no user data. Exits with 3 if a check fails.")
public final class DrillCommand extends ConfiguredCommand {
    private static final DateTimeFormatter DATE =
            DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss.SSS'Z'").withZone(ZoneOffset.UTC);

    @Option(
            names = "--sample",
            paramLabel = "N",
            description = "How many tables to compare on each standby, and to restore from each archive. Default: 5.")
    private int sample = 5;

    @Option(
            names = "--reports",
            paramLabel = "DIR",
            description = "Where to write the report. Default: the current folder.")
    private Path reports = Path.of(".");

    @Mixin
    private Output output;

    @Override
    protected int runOn(List<Config> databases) {
        int status = super.runOn(databases);
        if (databases.size() > 1) {
            Output.say("All " + databases.size() + " databases together: "
                    + (status == ExitStatus.DONE ? "READY" : "NOT READY"));
        }
        return status;
    }

    @Override
    protected int run(Config config) {
        if (sample < 1) {
            throw Problem.USAGE.error("--sample must be at least 1");
        }
        if (!Files.isDirectory(reports) || !Files.isWritable(reports)) {
            throw Problem.USAGE.error("--reports: " + reports + " is not a folder that can be written to");
        }
        try (Sites sites = openSites(config)) {
            DrillReport report = new Drill(config, sites.roles(), sample).run();
            String text = describe(config, report);
            output.print(report, () -> System.out.print(text));
            Path file = reports.resolve("drill-" + DATE.format(report.startedAt()) + ".txt");
            Files.writeString(file, text, StandardOpenOption.CREATE_NEW);
            Output.say("Wrote " + file);
            if (report.ready()) {
                noteTime(config, Readings.DRILLED_AT);
            }
            return report.ready() ? ExitStatus.DONE : ExitStatus.DIFFERENCE;
        } catch (IOException e) {
            throw Problem.FAILED.error("cannot write the report: " + e, e);
        }
    }

    private static String describe(Config config, DrillReport report) {
        Grid coverage = new Grid("STANDBY", "TABLES", "CURRENT", "AT RISK", "OLDEST", "PENDING REQUESTS", "LAST POLL");
        Grid risks = new Grid("AT RISK", "STANDBY", "FINDING", "HELD AS OF");
        for (DrillReport.Coverage standby : report.standbys()) {
            coverage.add(
                    standby.site(),
                    standby.tables(),
                    standby.current(),
                    standby.atRisk().size(),
                    Grid.age(standby.atRiskSince()),
                    standby.pendingRequests(),
                    Grid.time(standby.heardAt()));
            standby.atRisk()
                    .forEach(table -> risks.add(
                            table.table(),
                            standby.site(),
                            table.kind(),
                            table.snapshotAt() == null ? "never copied" : Grid.time(table.snapshotAt())));
        }
        Grid checks = new Grid("CHECK", "OF", "RESULT", "TIME", "");
        report.checks()
                .forEach(check -> checks.add(
                        check.kind(),
                        check.subject(),
                        check.passed() ? "passed" : "FAILED",
                        Grid.seconds(check.seconds()),
                        check.detail()));
        return String.join(
                        "\n\n",
                        "Duet drill: " + (report.ready() ? "READY" : "NOT READY") + "\nRun by " + report.by() + " on "
                                + report.host() + " at " + Grid.time(report.startedAt()) + ", in "
                                + Grid.seconds(report.seconds()) + "\nPrimary: " + report.primary() + ", epoch "
                                + report.epoch() + Grid.printable(", database " + config.database()),
                        coverage.toString(),
                        report.standbys().stream()
                                        .allMatch(standby -> standby.atRisk().isEmpty())
                                ? "No table is at risk."
                                : risks.toString(),
                        checks.toString())
                + "\n";
    }
}
