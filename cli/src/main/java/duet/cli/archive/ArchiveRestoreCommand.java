package duet.cli.archive;

import com.google.common.collect.Lists;
import duet.archive.Archived;
import duet.archive.host.Archive;
import duet.cli.ConfiguredCommand;
import duet.cli.Confirmation;
import duet.cli.ExitStatus;
import duet.cli.Grid;
import duet.cli.Output;
import duet.cli.ProgressBar;
import duet.config.Config;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import duet.model.VersionId;
import duet.operations.restore.ArchiveRestore;
import duet.operations.restore.RestoreOrder;
import duet.operations.restore.RestoreOutcome;
import duet.operations.restore.RestorePlan;
import duet.operations.restore.SeedAccess;
import duet.sites.Roles;
import duet.sites.Sites;
import duet.sites.compare.Comparison;
import duet.sites.compare.Finding;
import duet.sites.compare.Repairs;
import duet.warehouse.site.RequestQueue;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "restore",
        description =
                "Bring back tables, a schema or the whole warehouse. Run again after an interruption, it resumes.")
final class ArchiveRestoreCommand extends ConfiguredCommand {
    @Parameters(paramLabel = "TABLE", description = "schema.table, with double quotes as in SQL.")
    private List<TableName> tables = List.of();

    @Option(names = "--schema", paramLabel = "NAME", description = "This schema with all that is in it.")
    private @Nullable String schema;

    @Option(
            names = "--all",
            description = "The whole warehouse, with its roles. This is the default without a table or a schema.")
    private boolean all;

    @Option(names = "--to", paramLabel = "SITE", required = true, description = "The site to restore to.")
    private String to;

    @Mixin
    private TimeChoice time;

    @Option(names = "--as", paramLabel = "NAME", description = "Another name for the one table, or for the schema.")
    private @Nullable String as;

    @Option(names = "--seed", description = "Fill a new or wiped standby, which then catches up with the primary.")
    private boolean seed;

    @Option(
            names = "--no-archive",
            description = "Lose the rows that it replaces on the primary, instead of archiving them first.")
    private boolean noArchive;

    @Option(
            names = "--foreign",
            description = "Restore although the archive belongs to another installation or database.")
    private boolean foreign;

    @Mixin
    private ArchiveChoice archives;

    @Mixin
    private Confirmation confirmation;

    @Mixin
    private Output output;

    record Line(
            TableName table,
            TableName as,
            VersionId version,
            Instant snapshotAt,
            long rows,
            long bytes,
            boolean replaces) {
        static Line of(RestorePlan.Step step) {
            Archived target = step.target();
            return new Line(
                    step.table(),
                    target.name(),
                    target.folder().version(),
                    target.snapshotAt(),
                    target.rows(),
                    target.bytes(),
                    step.replaces());
        }
    }

    /** A dry run has no outcome. */
    record Result(
            List<Line> plan, boolean withSchema, @Nullable RestoreOutcome outcome) {}

    @Override
    protected String changedSite() {
        return to;
    }

    @Override
    protected Extent extent() {
        return schema == null ? super.extent() : Extent.ONE;
    }

    /** After the loss of all sites, only the archive may know what there was. */
    @Override
    protected int runOn(List<Config> databases) {
        int status = super.runOn(databases);
        Config first = databases.get(0);
        if (extent() == Extent.EACH && !first.isFurther() && !isNarrowed()) {
            List<String> others =
                    new ArrayList<>(Archive.read(first.archives().get(archives.one(first)), Archive::furtherDatabases));
            others.removeAll(Lists.transform(databases, Config::database));
            others.forEach(
                    name -> Output.say(
                            "NOT RESTORED: database " + name
                                    + ", which the archive has too. Create it on the primary, have the key databases include it, run duet init, and repeat this."));
        }
        return status;
    }

    @Override
    protected int run(Config config) {
        RestoreOrder order = order();
        if (seed && foreign) {
            throw Problem.USAGE.error("a standby can be seeded only from an archive of its own installation");
        }
        try (Sites sites = openSites(config)) {
            if (!confirmation.isDryRun()) {
                // They start while the archive is read.
                sites.get(to).agents().prepare(sites.get(to).topology().hosts());
            }
            ArchiveRestore restore = new ArchiveRestore(config.archives(), archives.one(config), sites.get(to));
            if (!foreign) {
                restore.requireOwnArchive();
            }
            RestorePlan plan = restore.plan(order);
            List<Line> lines = Lists.transform(plan.steps(), Line::of);
            if (!output.isJson()) {
                print(lines);
            }
            plan.notes().forEach(note -> System.err.println("Note: " + note));
            if (confirmation.isDryRun() || confirmation.willAsk()) {
                restore.access(plan).forEach(change -> Output.say("Would change access: " + change));
            }
            if (!isAllowed(plan)) {
                output.print(new Result(lines, plan.schema().isPresent(), null), () -> {});
                return ExitStatus.DONE;
            }
            long total = lines.stream().mapToLong(Line::bytes).sum();
            RestoreOutcome outcome;
            try (ProgressBar bar = new ProgressBar()) {
                bar.show(0, total >> 10, "kB");
                outcome = restore.run(
                        plan,
                        seed ? new SeedAccess(config.drops(), sites, sites.get(to), Output::say) : null,
                        done -> bar.show(done >> 10, total >> 10, "kB"));
            }
            output.print(new Result(lines, plan.schema().isPresent(), outcome), () -> print(outcome));
            if (seed) {
                catchUp(config, sites, outcome.restored());
            }

            return outcome.failed().isEmpty() ? ExitStatus.DONE : ExitStatus.FAILED;
        }
    }

    private void refuseClashingOptions() {
        if (Stream.of(!tables.isEmpty(), schema != null, all)
                        .filter(given -> given)
                        .count()
                > 1) {
            throw Problem.USAGE.error("give tables, --schema or --all, and only one of these");
        }
        if (as != null && (seed || (schema == null && tables.size() != 1))) {
            throw Problem.USAGE.error("--as goes with one table or with --schema, and not with --seed");
        }
    }

    private RestoreOrder order() {
        refuseClashingOptions();
        Instant at = time.at();
        try {
            if (as != null && schema == null) {
                TableName.parse(as);
            } else if (as != null) {
                TableName.parseSchema(as);
            }
            return new RestoreOrder(
                    tables,
                    schema == null ? null : TableName.parseSchema(schema),
                    at,
                    time.point(),
                    as,
                    seed,
                    !noArchive);
        } catch (DuetException e) {
            throw Problem.USAGE.error(
                    "expected schema.table for a table and one word for a schema, with double quotes as in SQL", e);
        }
    }

    private boolean isAllowed(RestorePlan plan) {
        long replaced = plan.steps().stream().filter(RestorePlan.Step::replaces).count();
        if (!plan.isOntoPrimary() && replaced == 0 && (seed || plan.schema().isEmpty())) {
            return !confirmation.isDryRun();
        }
        return confirmation.allows("This restores " + Units.count(plan.steps().size(), "table") + " onto "
                + (plan.isOntoPrimary() ? "the primary, " : "site ") + to + ", replacing " + replaced
                + (plan.schema().isPresent()
                        ? ", and sets other objects, roles and grants back to what the archive has"
                        : "")
                + ". Go ahead?");
    }

    private void catchUp(Config config, Sites sites, List<TableName> seeded) {
        try {
            Roles roles = sites.roles();
            Comparison comparison = Comparison.ofFingerprints(roles.towards(sites.get(to)));
            List<Finding> findings = tables.isEmpty() && schema == null
                    ? comparison.ofAll(config.tables(), percent -> {})
                    : comparison.of(seeded, percent -> {});
            System.err.println("Enqueued "
                    + Units.count(
                            Repairs.enqueue(roles.primary(), findings, RequestQueue.UNATTENDED)
                                    .size(),
                            "table") + " that may have changed since.");
        } catch (DuetException e) {
            Output.say(
                    "To catch up, run duet sync-schema and duet reconcile when the primary answers: " + e.getMessage());
        }
    }

    private static void print(List<Line> lines) {
        Grid grid = new Grid("TABLE", "AS", "VERSION", "SNAPSHOT", "ROWS", "SIZE", "");
        grid.print(
                lines,
                line -> List.of(
                        line.table(),
                        line.as(),
                        line.version(),
                        Grid.time(line.snapshotAt()),
                        line.rows(),
                        Units.bytes(line.bytes()),
                        line.replaces() ? "replaces" : "new"));
    }

    private void print(RestoreOutcome outcome) {
        outcome.access().forEach(change -> Output.say("Changed access: " + change));
        outcome.notes().forEach(note -> Output.say("Note: " + note));
        outcome.failed()
                .forEach((object, reason) ->
                        Output.say("FAILED: " + (reason.startsWith(object) ? reason : object + ": " + reason)));
        System.out.println("Restored " + Units.count(outcome.restored().size(), "table") + " to site " + to
                + (outcome.untouched().isEmpty()
                        ? ""
                        : ", of which " + outcome.untouched().size() + " needed no loading")
                + (outcome.failed().isEmpty()
                        ? "."
                        : "; " + outcome.failed().size() + " failed. Run the same command again to resume."));
    }
}
