package duet.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.Problem;
import duet.model.Programs;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Finds and runs the short-lived programs that set servers up. */
final class Tools {
    /** Nothing is inherited: a caller's PGDATA or PGOPTIONS must not steer a sandbox. */
    static final Map<String, String> ENVIRONMENT = Map.of("PATH", "/usr/local/bin:/usr/bin:/bin", "LC_ALL", "C.UTF-8");

    private static final Duration LIMIT = Duration.ofMinutes(5);

    private Tools() {}

    static String find(String program, String debianPackage) {
        return Splitter.on(':')
                .omitEmptyStrings()
                .splitToStream("/usr/bin:/usr/sbin:" + Strings.nullToEmpty(System.getenv("PATH")))
                .map(folder -> Path.of(folder, program).toAbsolutePath())
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> Problem.USAGE.error(
                        program + " is not installed. Install the Debian package " + debianPackage + "."))
                .toString();
    }

    @CanIgnoreReturnValue
    static String run(List<String> command) {
        return run(command, "");
    }

    /** Runs a command as the servers' user, and returns all that it printed. */
    @CanIgnoreReturnValue
    static String run(List<String> command, String input) {
        Programs.Ended ended = execute(Account.command(command), input);
        String output = ended.output().toString(UTF_8);
        if (!ended.succeeded()) {
            throw Problem.FAILED.error(
                    command.get(0) + " ended with status " + ended.status().orElse(-1) + ":\n" + output.strip());
        }
        return output;
    }

    /** Runs a command as the caller, for its exit status alone. */
    @CanIgnoreReturnValue
    static int status(List<String> command) {
        return execute(command, "").status().orElse(-1);
    }

    private static Programs.Ended execute(List<String> command, String input) {
        ProcessBuilder program =
                new ProcessBuilder(command).directory(new File("/")).redirectErrorStream(true);
        program.environment().clear();
        program.environment().putAll(ENVIRONMENT);
        return Programs.run(program, input, LIMIT);
    }
}
