package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Stopwatch;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import duet.model.Shell;
import duet.model.Units;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Plans, lists, verifies and expires two large synthetic archives, with the heaps that users have. Arguments: engine,
 * then optionally the wide version's leaves and chunks, and the long archive's versions.
 */
final class BoundsBench {
    private static final int HEAP_MB = Integer.getInteger("duet.heap", 256);
    private static final Pattern HEAP_AFTER_A_COLLECTION = Pattern.compile("->(\\d+)M");

    private final Installation duet;
    private final Path logs;
    private final String javaOptions;

    private BoundsBench(Installation duet) throws IOException {
        this.duet = duet;
        logs = Files.setOwner(
                Files.createDirectory(duet.sandbox.dir().resolve("gc")), Files.getOwner(duet.sandbox.archive()));
        // A heap that starts small is collected whole before it grows, which shows how much of it is in use.
        javaOptions = "-Xmx%dm -Xms%dm -XX:NewSize=%dm".formatted(HEAP_MB, HEAP_MB / 5, HEAP_MB / 8);
    }

    public static void main(String[] arguments) throws IOException {
        Engine engine = Engine.valueOf(arguments[0].toUpperCase(Locale.ROOT));
        int leaves = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 5000;
        int chunks = arguments.length > 2 ? Integer.parseInt(arguments[2]) : 1_000_000;
        int versions = arguments.length > 3 ? Integer.parseInt(arguments[3]) : 1_000_000;
        try (Installation duet = new Installation(SandboxOptions.of(engine))) {
            BoundsBench bench = new BoundsBench(duet);
            bench.wide(leaves, chunks);
            bench.many(versions / SyntheticArchive.DAYS);
        }
    }

    private void wide(int leaves, int chunks) throws IOException {
        SyntheticArchive archive = use("wide", "{everything_for: 0, grace: 0}");
        build(
                Units.count(leaves, "leaf partition") + " with " + Units.count(chunks, "chunk"),
                () -> archive.addWideVersions(leaves, chunks));

        JsonNode plan = run("archive restore --all --to main --dry-run --json --at " + archive.daysAgo(2))
                .json();
        assertThat(plan.at("/plan/0/rows").asLong()).isEqualTo(chunks);
        assertThat(run("archive list --json").json().findValuesAsText("rows"))
                .hasSize(2)
                .startsWith("" + chunks);
        assertThat(run("archive verify").out()).contains("No damage");
        JsonNode first = run("archive expire --yes --json").json().get("archive");
        assertThat(first.get("versions").toString()).isEqualTo("[\"1.1\"]");
        assertThat(first.get("waiting_bytes").asLong()).isPositive();
        JsonNode second = run("archive expire --yes --json").json().get("archive");
        assertThat(second.get("freed_bytes")).isEqualTo(first.get("waiting_bytes"));
        assertThat(run("archive verify").out()).contains("No damage");
    }

    private void many(int tables) throws IOException {
        int versions = tables * SyntheticArchive.DAYS;
        SyntheticArchive archive = use("many", "{everything_for: " + SyntheticArchive.HALF_THE_DAYS.toHours() + "h}");
        build(
                Units.count(versions, "version") + " of " + Units.count(tables, "table"),
                () -> archive.addDailyVersions(tables));

        assertThat(run("archive restore many.t0 --to main --dry-run").out().lines())
                .hasSize(2);
        assertThat(run("archive restore --all --to main --dry-run")
                        .out()
                        .lines()
                        .count())
                .isEqualTo(tables + 1);
        assertThat(run("archive list").out().lines().count()).isEqualTo(versions + 1);
        assertThat(run("archive verify").out()).contains("No damage");
        JsonNode expired = run("archive expire --yes --json").json().get("archive");
        assertThat(expired.get("versions").size()).isEqualTo(versions / 2);
        assertThat(expired.get("waiting_bytes").asLong()).isEqualTo((long) tables * SyntheticArchive.CHUNK.length);
        assertThat(run("archive list --json").json().size()).isEqualTo(versions / 2);
    }

    /** Configures a new archive, and agents that log their collections. */
    private SyntheticArchive use(String name, String keep) throws IOException {
        Path folder = duet.sandbox.archive().resolve(name);
        Path java = duet.sandbox.dir().resolve("java");
        Files.writeString(
                java,
                "#!/bin/sh\n_JAVA_OPTIONS=%s exec %s \"$@\"\n"
                        .formatted(
                                Shell.quote(optionsFor("agent")),
                                Shell.quote(System.getProperty("java.home") + "/bin/java")));
        Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwxr-xr-x"));
        duet.configure(text -> text.replace(
                        "{directory: " + duet.sandbox.archive() + "}",
                        "{directory: " + folder + ", keep: " + keep + "}")
                .replaceAll("(?m)^( +java:) .*", "$1 " + java));
        duet.duet("init").ok();
        return new SyntheticArchive(folder);
    }

    private String optionsFor(String process) {
        return javaOptions + " -Xlog:gc:file=" + logs + "/" + process + "-%p";
    }

    private static void build(String what, Unchecked.Action work) {
        Stopwatch watch = Stopwatch.createStarted();
        Unchecked.run(work);
        System.out.println(what + ", written in " + Units.duration(watch.elapsed()));
    }

    private Cli.Result run(String line) throws IOException {
        MoreFiles.deleteDirectoryContents(logs, RecursiveDeleteOption.ALLOW_INSECURE);
        ProcessBuilder command = Cli.command(duet.sandbox.configFile(), line.split(" "));
        command.environment().put("_JAVA_OPTIONS", optionsFor("command"));
        Stopwatch watch = Stopwatch.createStarted();
        Cli.Result result = Cli.run(command, 30);
        assertThat(result.status()).as("%s: %s", line, result.err()).isZero();
        System.out.printf(
                Locale.ROOT,
                "  %-52s %6.1f s   heap: command %3d MB, agent %3d MB%n",
                line.replaceAll(" --at .*", ""),
                watch.elapsed().toMillis() / 1000.0,
                peakOf("command"),
                peakOf("agent"));
        return result;
    }

    /** The most that any collection left, which is no less than what was in use then. */
    private int peakOf(String process) throws IOException {
        int peak = 0;
        for (Path log : MoreFiles.listFiles(logs)) {
            Matcher after = HEAP_AFTER_A_COLLECTION.matcher(
                    log.getFileName().toString().startsWith(process) ? Files.readString(log) : "");
            while (after.find()) {
                peak = Math.max(peak, Integer.parseInt(after.group(1)));
            }
        }
        return peak;
    }
}
