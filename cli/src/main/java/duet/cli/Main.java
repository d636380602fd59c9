package duet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import duet.cli.archive.ArchiveCommand;
import duet.cli.compare.ReconcileCommand;
import duet.cli.compare.SyncSchemaCommand;
import duet.cli.compare.VerifyCommand;
import duet.cli.failover.DrillCommand;
import duet.cli.failover.FailoverCommand;
import duet.cli.failover.RejoinCommand;
import duet.cli.failover.SwitchoverCommand;
import duet.cli.queue.CancelCommand;
import duet.cli.queue.EnqueueCommand;
import duet.cli.queue.PauseCommand;
import duet.cli.queue.ReleaseCommand;
import duet.cli.queue.RetryCommand;
import duet.cli.setup.CheckCommand;
import duet.cli.setup.DemoCommand;
import duet.cli.setup.InitCommand;
import duet.cli.setup.RunCommand;
import duet.cli.setup.SandboxCommand;
import duet.cli.status.HistoryCommand;
import duet.cli.status.StatusCommand;
import duet.config.Value;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.TableName;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The duet command. */
@Command(
        name = "duet",
        description = "Disaster recovery for Greenplum-family warehouses and PostgreSQL.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Release.class,
        scope = CommandLine.ScopeType.INHERIT,
        footer =
                "%nExit status: 0 done, 1 failed, 2 wrong usage or configuration, 3 found a difference or damage, 4 timed out.")
public final class Main {
    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            SandboxCommand.class,
            InitCommand.class,
            CheckCommand.class,
            RunCommand.class,
            EnqueueCommand.class,
            StatusCommand.class,
            HistoryCommand.class,
            RetryCommand.class,
            CancelCommand.class,
            ReleaseCommand.class,
            PauseCommand.class,
            PauseCommand.Resume.class,
            SyncSchemaCommand.class,
            ReconcileCommand.class,
            VerifyCommand.class,
            FailoverCommand.class,
            SwitchoverCommand.class,
            RejoinCommand.class,
            DrillCommand.class,
            ArchiveCommand.class,
            CompletionCommand.class,
            ManCommand.class);

    private static final Set<Class<?>> DESCRIBE_ALL = Set.of(CompletionCommand.class, ManCommand.class);

    @Option(
            names = "--config",
            paramLabel = "FILE",
            scope = CommandLine.ScopeType.INHERIT,
            description = "The configuration. Default: the file that DUET_CONFIG names.")
    private @Nullable Path configFile;

    @Option(
            names = "--database",
            paramLabel = "NAME",
            scope = CommandLine.ScopeType.INHERIT,
            description =
                    "One of several databases. Default: all or, if tables are named, the one that the sites name.")
    private @Nullable String database;

    private Main() {}

    public static void main(String[] arguments) {
        System.setOut(new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8));
        System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
        System.exit(run(arguments));
    }

    public static int run(String... arguments) {
        CommandLine duet = new CommandLine(new Main());
        // Reading a command's annotations takes time, so a command that is named first is the only one read.
        List<Class<?>> named = COMMANDS.stream()
                .filter(command -> arguments.length > 0
                        && command.getAnnotation(Command.class).name().equals(arguments[0]))
                .toList();
        (named.isEmpty() || DESCRIBE_ALL.containsAll(named) ? COMMANDS : named).forEach(duet::addSubcommand);
        Examples.addTo(duet);
        return duet.setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(TableName.class, Main::tableName)
                .registerConverter(
                        Duration.class,
                        text -> Value.DURATION
                                .parser()
                                .apply(text)
                                .orElseThrow(() -> new CommandLine.TypeConversionException(
                                        "expected " + Value.DURATION.expected())))
                .setParameterExceptionHandler(Main::explainUsage)
                .setExecutionExceptionHandler((thrown, command, parsed) -> {
                    DuetException failure = DuetException.from(thrown);
                    LoggerFactory.getLogger(Main.class).debug("the command failed", thrown);
                    System.err.println("duet: " + failure.getMessage());
                    return ExitStatus.of(failure);
                })
                .execute(arguments);
    }

    Path configFile() {
        String variable = System.getenv("DUET_CONFIG");
        if (configFile == null && Strings.isNullOrEmpty(variable)) {
            throw Problem.USAGE.error("no configuration: give --config FILE or set DUET_CONFIG");
        }
        return configFile != null ? configFile : Path.of(variable);
    }

    Optional<String> database() {
        return Optional.ofNullable(database);
    }

    private static int explainUsage(CommandLine.ParameterException mistake, String[] arguments) {
        CommandSpec command = mistake.getCommandLine().getCommandSpec();
        System.err.println("duet: " + mistake.getMessage());
        // Picocli reports a value that it cannot convert as one that it did not expect.
        if (mistake instanceof CommandLine.UnmatchedArgumentException unmatched
                && !unmatched.isUnknownOption()
                && command.positionalParameters().stream()
                        .anyMatch(parameter -> parameter.paramLabel().equals("TABLE"))) {
            System.err.println("Write a table as schema.table, with double quotes as in SQL.");
        }
        if (command.subcommands().isEmpty()
                || CommandLine.UnmatchedArgumentException.printSuggestions(mistake, System.err)) {
            System.err.println("See: " + command.qualifiedName() + " --help");
        } else {
            mistake.getCommandLine().usage(System.err);
        }
        return ExitStatus.USAGE;
    }

    private static TableName tableName(String spelling) {
        try {
            return TableName.parse(spelling);
        } catch (DuetException e) {
            throw new CommandLine.TypeConversionException(e.getMessage());
        }
    }

    static final class Release implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"Duet " + Main.class.getPackage().getImplementationVersion()};
        }
    }
}
