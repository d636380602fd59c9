package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.ObjectArrays;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.sandbox.Sandbox;
import duet.sandbox.SandboxOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** A sandbox with Duet installed, and the controllers that a test starts in it. */
final class Installation implements AutoCloseable {
    /** With this, small tables go the way of large ones: through pipes, and on all segments at once. */
    static final String AS_IF_LARGE = "small_table: 0\n";
    /** Nothing is waited for as long as in production. Tests leave tables lying about, so only those that ask for it are watched. All else is the default. */
    static final String QUICK = """
            retries: {attempts: 4, first_delay: 200ms, longest_delay: 2s}
            timeouts: {silence: 5s, rebuild: 4s, host_grace: 3s}
            schedule: {poll: 30ms, watch: never}
            """;

    static final Duration SILENCE = Duration.ofSeconds(5);
    static final Duration PATIENCE = Duration.ofSeconds(60);

    private static final Pattern SINCE = Pattern.compile("(?s)<<(\\d\\d) (.*?)>>");

    final Sandbox sandbox;
    final Engine engine;
    final Wiring wiring;
    private final String baseConfig;
    private final List<Process> controllers = new ArrayList<>();

    Installation(SandboxOptions options) {
        this(options, false);
    }

    /** If {@code wired}, Duet reaches the databases and the link through {@link #wiring}. */
    Installation(SandboxOptions options, boolean wired) {
        engine = options.engine();
        assumeTrue(engine.installed(), engine + " is not installed");
        assumeTrue(
                engine.name().equalsIgnoreCase(System.getProperty("duet.engine", engine.name())),
                "another engine was asked for");
        sandbox = Sandbox.up(Unchecked.get(() -> Files.createTempDirectory("duet-test")), options);
        wiring = new Wiring(sandbox);
        String written = QuickAgents.in(Unchecked.get(() -> Files.readString(sandbox.configFile())), sandbox.dir());
        baseConfig = wired ? wiring.reroute(written) : written;
        try {
            configure(text -> text);
            Cli.runFirst(Cli.command(sandbox.configFile(), "init")).ok();
        } catch (RuntimeException | AssertionError e) {
            close();
            throw e;
        }
    }

    /** Writes the sandbox's configuration with {@link #QUICK} and an edit. A controller reads it at its start. */
    void configure(UnaryOperator<String> edit) {
        Unchecked.run(() -> Files.writeString(sandbox.configFile(), edit.apply(baseConfig + QUICK)));
    }

    /** A configuration that names another database of this server. */
    static String withDatabase(String configuration, Endpoint server, String database) {
        String before = server.port() + ", name: ";
        return configuration.replace(before + server.database(), before + database);
    }

    boolean isConfiguredAsUsual() {
        return Unchecked.get(() -> Files.readString(sandbox.configFile())).equals(baseConfig + QUICK);
    }

    Cli.Result duet(String... arguments) {
        return Cli.run(Cli.command(sandbox.configFile(), arguments));
    }

    Process startController() {
        return startController(Map.of());
    }

    Process startController(Map<String, String> environment, String... options) {
        ProcessBuilder command = Cli.command(sandbox.configFile(), ObjectArrays.concat("run", options));
        command.environment().putAll(environment);
        Process controller = Unchecked.get(() -> command.redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(logFile().toFile()))
                .start());
        controllers.add(controller);
        return controller;
    }

    void ensureController() {
        if (controllers.stream().noneMatch(Process::isAlive)) {
            startController();
        }
    }

    Process controller() {
        return controllers.stream().filter(Process::isAlive).findFirst().orElseThrow();
    }

    void stopControllers() {
        controllers.forEach(Process::destroy);
        controllers.forEach(controller -> Unchecked.run(
                () -> assertThat(controller.waitFor(30, TimeUnit.SECONDS)).isTrue()));
        controllers.clear();
    }

    String log() {
        return Unchecked.get(() -> Files.exists(logFile()) ? Files.readString(logFile()) : "");
    }

    Db main() {
        return new Db(sandbox.main());
    }

    Db reserve() {
        return new Db(sandbox.reserve());
    }

    void onMain(String sql) {
        try (Db db = main()) {
            db.run(sql);
        }
    }

    void onReserve(String sql) {
        try (Db db = reserve()) {
            db.run("set default_transaction_read_only = off").run(sql);
        }
    }

    String askMain(String sql) {
        return ask(sandbox.main(), sql);
    }

    String askReserve(String sql) {
        return ask(sandbox.reserve(), sql);
    }

    String askState(String sql) {
        try (Db db = new Db(sandbox.state())) {
            return db.run("set search_path = duet_state").one(sql);
        }
    }

    /** SQL in which {@code [[...]]} is kept for Greenplum only, and {@code <<14 ...>>} for that release and later ones. */
    String dialect(String sql) {
        return forRelease(sql.replaceAll("(?s)\\[\\[(.*?)]]", engine == Engine.GREENPLUM ? "$1" : ""));
    }

    String forRelease(String sql) {
        return SINCE.matcher(sql).replaceAll(part -> release() >= Integer.parseInt(part.group(1)) ? "$2" : "");
    }

    /** The major version of the PostgreSQL in site main. */
    int release() {
        return Integer.parseInt(askMain("show server_version_num")) / 10_000;
    }

    /** Enqueues each table and waits until every destination has them all. */
    void replicate(String... tables) {
        Arrays.stream(tables).forEach(this::enqueue);
        awaitDelivery();
    }

    void enqueue(String table) {
        onMain("select duet.enqueue('" + table.replace("'", "''") + "')");
    }

    /** Waits until all that is in the primary's queue has reached every destination. */
    void awaitDelivery() {
        awaitDelivery(sandbox.main());
    }

    void awaitDelivery(Endpoint primary) {
        String queued =
                "'{" + ask(primary, "select distinct id from duet.queue").replace('\n', ',') + "}'::uuid[]";
        // A new request revives its table's failed task, so no failure counts until all are polled.
        eventually(() -> assertThat(askState(
                        "select count(*) from unnest(" + queued + ") q where q not in (select id from request)"))
                .as("requests not polled")
                .isEqualTo("0"));
        eventually(() -> {
            String failed = askState(
                    "select error from task where state = 'FAILED' and id in (select task from need where request = any ("
                            + queued + "))");
            if (!failed.isEmpty()) {
                throw new IllegalStateException(failed);
            }
            assertThat(askState("select count(*) from need where request = any (" + queued + ")"))
                    .as("undelivered requests")
                    .isEqualTo("0");
        });
    }

    /** Waits for a task of this table to have an error that contains the text. */
    void awaitError(String table, String text) {
        eventually(() -> assertThat(
                        askState("select error from task where error is not null and '" + table + "' = any (tables)"))
                .contains(text));
    }

    /** Retries assertions until they hold. A failure comes with the end of the controller's log. */
    void eventually(org.awaitility.core.ThrowingRunnable assertions) {
        try {
            await().atMost(PATIENCE)
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(60))
                    .pollInSameThread()
                    .untilAsserted(assertions);
        } catch (RuntimeException e) {
            String log = log();
            throw new AssertionError(e.getMessage() + "\n" + log.substring(Math.max(0, log.length() - 4000)), e);
        }
    }

    /** Both sites and the archive agree on these schemas, and Duet has left nothing behind. */
    void assertSettled(String... schemas) {
        awaitDelivery();
        Oracle.assertSame(sandbox.main(), sandbox.reserve(), schemas);
        Oracle.assertArchived(sandbox.archive(), sandbox.main(), schemas);
        eventually(() -> assertThat(Leftovers.in(sandbox)).isEmpty());
    }

    @Override
    public void close() {
        controllers.forEach(Process::destroyForcibly);
        wiring.close();
        sandbox.down();
        Unchecked.run(() -> MoreFiles.deleteRecursively(sandbox.dir(), RecursiveDeleteOption.ALLOW_INSECURE));
    }

    private Path logFile() {
        return sandbox.dir().resolve("controller.log");
    }

    private static String ask(Endpoint site, String sql) {
        try (Db db = new Db(site)) {
            return db.one(sql);
        }
    }
}
