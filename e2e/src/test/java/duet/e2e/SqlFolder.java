package duet.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.awaitility.Awaitility.await;

import duet.sandbox.Endpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Feeds other people's SQL files to a database. They may be full of deliberate errors, so errors are passed over. */
final class SqlFolder {
    private static final Duration LONGEST_FILE = Duration.ofMinutes(3);
    private static final Pattern LEAVES_THE_DATABASE = Pattern.compile(
            String.join(
                    "|",
                    "\\\\!",
                    "\\\\\\w+[^\\n]*`",
                    "\\\\(o|g|gx|w)\\s*\\|",
                    "(?<![\\w\\\\])\\\\c(onnect)?\\h+(\\S+\\h+\\S+\\h+[^-\\s]|[^\\n]*(host|://))",
                    "\\b(from|to)\\s+program\\b",
                    "\\bexternal\\s+web\\b",
                    "\\b(gpfdists?|gphdfs|pxf|s3)://",
                    "\\b(dblink|postgres_fdw|file_fdw|pl(python|perl|tcl)\\d?u)",
                    "\\bcreate\\s+subscription\\b",
                    "\\balter\\s+system\\b",
                    "\\bgp_inject_fault"),
            Pattern.CASE_INSENSITIVE);

    private SqlFolder() {}

    /** In the order of their names. Returns the files that it left out, since they start programs or reach other hosts. */
    static List<String> feed(Path folder, Endpoint site, Path workFolder) throws IOException, InterruptedException {
        List<String> leftOut = new ArrayList<>();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.filter(SqlFolder::isSql).sorted().toList()) {
                if (LEAVES_THE_DATABASE
                        .matcher(Files.readString(file, ISO_8859_1))
                        .find()) {
                    leftOut.add(file.getFileName().toString());
                } else {
                    run(file, site, workFolder);
                }
            }
        }
        return leftOut;
    }

    private static boolean isSql(Path file) {
        return file.toString().toLowerCase(Locale.ROOT).endsWith(".sql") && Files.isRegularFile(file);
    }

    private static void run(Path file, Endpoint site, Path workFolder) throws IOException, InterruptedException {
        ProcessBuilder psql = new ProcessBuilder(site.bin().resolve("psql").toString(), "-Xq", site.url())
                .directory(workFolder.toFile())
                .redirectInput(file.toFile())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        psql.environment().putAll(site.environment());
        psql.environment().put("PGOPTIONS", "-c statement_timeout=30s");
        Process process = psql.start();
        if (!process.waitFor(LONGEST_FILE.toSeconds(), TimeUnit.SECONDS)) {
            System.err.println(file.getFileName() + " was ended after " + LONGEST_FILE.toMinutes() + " minutes.");
            process.destroyForcibly().waitFor();
        }
        // A file may crash the server, which then recovers.
        await().atMost(Duration.ofMinutes(5))
                .pollDelay(Duration.ZERO)
                .ignoreExceptions()
                .until(() -> {
                    try (Db db = new Db(site)) {
                        return !db.one("select count(*) from duet.queue").isEmpty();
                    }
                });
    }
}
