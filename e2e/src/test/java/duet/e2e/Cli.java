package duet.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** Runs the packaged duet command as a process of its own, under the heap that the docs promise. */
final class Cli {
    private static final Path JAR = Path.of("../cli/target/duet.jar").toAbsolutePath();

    /** An archive of the classes that commands load. Starting commands is much of the tests' work. */
    private static final Path CLASSES = Path.of("target/duet.jsa").toAbsolutePath();

    record Result(int status, String out, String err) {
        /** The output of a command that must have succeeded. */
        String ok() {
            assertThat(status).as("%s%s", out, err).isZero();
            return out;
        }

        JsonNode json() {
            return Unchecked.get(() -> new ObjectMapper().readTree(out));
        }
    }

    private Cli() {}

    static ProcessBuilder command(Path config, String... arguments) {
        List<String> line = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:-BytecodeVerificationRemote",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:SharedArchiveFile=" + CLASSES,
                "-Xlog:disable",
                "-Dduet.debug=" + Boolean.getBoolean("duet.debug"),
                "-jar",
                JAR.toString()));
        line.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(line);
        builder.environment().put("DUET_CONFIG", config.toString());
        builder.environment().put("LC_ALL", "C.UTF-8");
        return builder;
    }

    /** Runs a command that loads most classes, and keeps them for later ones unless that was done for this build. */
    static Result runFirst(ProcessBuilder builder) {
        if (CLASSES.toFile().lastModified() > JAR.toFile().lastModified()) {
            return run(builder);
        }
        Path made = Path.of(CLASSES + "." + ProcessHandle.current().pid());
        builder.command()
                .replaceAll(
                        word -> word.startsWith("-XX:SharedArchiveFile") ? "-XX:ArchiveClassesAtExit=" + made : word);
        Result result = run(builder);
        Unchecked.run(() -> Files.move(made, CLASSES, StandardCopyOption.ATOMIC_MOVE));
        return result;
    }

    static Result run(ProcessBuilder builder) {
        return run(builder, 5);
    }

    static Result run(ProcessBuilder builder, int minutes) {
        return Unchecked.get(() -> {
            Process process = builder.redirectInput(new File("/dev/null")).start();
            FutureTask<byte[]> out = new FutureTask<>(process.getInputStream()::readAllBytes);
            FutureTask<byte[]> err = new FutureTask<>(process.getErrorStream()::readAllBytes);
            new Thread(out).start();
            new Thread(err).start();
            if (!process.waitFor(minutes, TimeUnit.MINUTES)) {
                process.destroyForcibly();
            }
            return new Result(process.waitFor(), new String(out.get(), UTF_8), new String(err.get(), UTF_8));
        });
    }
}
