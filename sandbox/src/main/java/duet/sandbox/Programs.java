package duet.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.Problem;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.commons.exec.CommandLine;
import org.apache.commons.exec.DefaultExecutor;
import org.apache.commons.exec.ExecuteWatchdog;
import org.apache.commons.exec.PumpStreamHandler;

/** Finds and runs the short-lived programs that set servers up. */
final class Programs {
    /** Nothing is inherited: a caller's PGDATA or PGOPTIONS must not steer a sandbox. */
    static final Map<String, String> ENVIRONMENT = Map.of("PATH", "/usr/local/bin:/usr/bin:/bin", "LC_ALL", "C.UTF-8");

    private static final Duration LIMIT = Duration.ofMinutes(5);

    private Programs() {}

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
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        int status = execute(Account.command(command), input, output);
        if (status != 0) {
            throw Problem.FAILED.error(command.get(0) + " ended with status " + status + ":\n"
                    + output.toString(UTF_8).strip());
        }
        return output.toString(UTF_8);
    }

    /** Runs a command as the caller, for its exit status alone. */
    @CanIgnoreReturnValue
    static int status(List<String> command) {
        return execute(command, "", OutputStream.nullOutputStream());
    }

    private static int execute(List<String> command, String input, OutputStream output) {
        CommandLine line = new CommandLine(command.get(0));
        command.stream().skip(1).forEach(argument -> line.addArgument(argument, false));
        DefaultExecutor executor = DefaultExecutor.builder()
                .setWorkingDirectory(new File("/"))
                .setExecuteStreamHandler(
                        new PumpStreamHandler(output, output, new ByteArrayInputStream(input.getBytes(UTF_8))))
                .get();
        executor.setExitValues(null);
        executor.setWatchdog(ExecuteWatchdog.builder().setTimeout(LIMIT).get());
        try {
            return executor.execute(line, ENVIRONMENT);
        } catch (IOException e) {
            throw Problem.FAILED.error("cannot run " + command.get(0) + ": " + e.getMessage(), e);
        }
    }
}
