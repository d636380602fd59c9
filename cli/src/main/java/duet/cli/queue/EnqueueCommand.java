package duet.cli.queue;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import duet.cli.ConfiguredCommand;
import duet.cli.Grid;
import duet.cli.NamedTables;
import duet.cli.Output;
import duet.cli.Waiting;
import duet.config.Config;
import duet.config.Spelling;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Request;
import duet.model.TableName;
import duet.model.Units;
import duet.sites.Roles;
import duet.sites.SchemaCarrier;
import duet.sites.Site;
import duet.sites.Sites;
import duet.warehouse.Located;
import duet.warehouse.Session;
import duet.warehouse.UserTables;
import duet.warehouse.schema.SchemaReport;
import duet.warehouse.schema.SchemaSync;
import duet.warehouse.schema.SyncOptions;
import duet.warehouse.site.RequestQueue;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "enqueue", description = "Ask for tables to be replicated. Prints the id of each request.")
public final class EnqueueCommand extends ConfiguredCommand {
    @Parameters(paramLabel = "TABLE", description = "schema.table, with double quotes as in SQL.")
    private List<TableName> tables = List.of();

    @Option(
            names = "--file",
            paramLabel = "FILE",
            description = "The tables in this file, one on each line, or with - those on standard input.")
    private @Nullable Path file;

    @Option(names = "--schema", paramLabel = "NAME", description = "Every table of this schema.")
    private List<String> schemas = List.of();

    @Option(
            names = "--all",
            description =
                    "Every table within the configured patterns, at low priority. Run again, it skips what has arrived unchanged.")
    private boolean all;

    @Option(names = "--group", description = "Have the tables appear together, in one transaction.")
    private boolean group;

    @Option(names = "--full", description = "Copy even what has not changed.")
    private boolean full;

    @Mixin
    private Waiting waiting;

    @Mixin
    private Output output;

    @Override
    protected boolean changes() {
        return false;
    }

    @Override
    protected Extent extent() {
        return file == null && schemas.isEmpty() && all ? super.extent() : Extent.ONE;
    }

    @Override
    protected int run(Config config) {
        if (tables.isEmpty() && file == null && schemas.isEmpty() && !all) {
            throw Problem.USAGE.error("name the tables to enqueue, or give --file, --schema or --all");
        }
        List<TableName> named = file == null
                ? tables
                : Stream.concat(tables.stream(), TableList.read(file).stream()).toList();
        try (Sites sites = openAnyServers(config)) {
            Roles roles = sites.roles();
            if (all) {
                syncSchema(config, roles);
            }
            List<List<TableName>> requests = new ArrayList<>();
            List<UUID> ids = roles.primary().sessions().call(session -> {
                List<TableName> chosen = choose(session, config, named);
                if (group && chosen.size() > Request.MOST_TABLES) {
                    throw Problem.USAGE.error("a group may have at most " + Request.MOST_TABLES
                            + " tables, and this one has " + chosen.size());
                }
                requests.addAll(Lists.partition(chosen, group ? Request.MOST_TABLES : 1));
                return RequestQueue.add(
                        session,
                        requests,
                        all ? RequestQueue.UNATTENDED : "duet enqueue",
                        all ? Request.LOW_PRIORITY : 0,
                        full);
            });
            List<TableName> untaken = requests.stream()
                    .filter(names -> roles.standbys().stream()
                            .noneMatch(site ->
                                    names.stream().anyMatch(site.config().tables()::matches)))
                    .flatMap(List::stream)
                    .toList();
            if (!untaken.isEmpty() && !roles.standbys().isEmpty()) {
                Output.say(
                        "No standby's table patterns take " + Units.some(untaken) + ": only the archives will get it.");
            }
            output.print(
                    Streams.zip(
                                    ids.stream(),
                                    requests.stream(),
                                    (id, names) -> ImmutableMap.of("id", id, "tables", names))
                            .toList(),
                    () -> System.out.print(Streams.zip(
                                    ids.stream(),
                                    requests.stream(),
                                    (id, names) -> id + "  " + Grid.printable(Units.some(names)) + "\n")
                            .collect(joining())));
            return waiting.forRequests(ids, roles, config, () -> openState(config));
        }
    }

    /** Tables need roles, types and functions. What fails here for want of a table comes with a later sync. */
    private static void syncSchema(Config config, Roles roles) {
        for (Site standby : roles.standbys()) {
            try {
                SchemaReport report = SchemaCarrier.carry(
                        config.drops(), roles, standby, SchemaSync::run, SyncOptions.Occasion.ROUTINE, false);
                Output.say("Synced the schema to site " + standby.name() + " first: "
                        + Units.count(report.applied().size(), "change") + ".");
            } catch (DuetException e) {
                Output.say("Could not sync the schema to site " + standby.name() + " first: " + e.getMessage());
            }
        }
    }

    private List<TableName> choose(Session session, Config config, List<TableName> named) {
        Set<TableName> chosen = NamedTables.require(session, named).values().stream()
                .map(Located::root)
                .collect(toCollection(LinkedHashSet::new));
        Set<TableName> existing = all || !schemas.isEmpty() ? UserTables.list(session) : Set.of();
        for (String spelling : schemas) {
            String schema = TableName.parseSchema(spelling);
            List<TableName> members = existing.stream()
                    .filter(table -> table.schema().equals(schema))
                    .toList();
            if (members.isEmpty()) {
                throw Problem.FAILED.error(session.label() + " has no schema " + spelling + " with tables in it"
                        + Spelling.suggest(
                                schema,
                                existing.stream()
                                        .map(TableName::schema)
                                        .distinct()
                                        .toList()));
            }
            chosen.addAll(members);
        }
        if (all) {
            existing.stream().filter(config.tables()::matches).forEach(chosen::add);
        }
        return List.copyOf(chosen);
    }
}
