package duet.transport.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.Problem;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.exec.CommandLine;
import org.apache.commons.exec.DefaultExecutor;
import org.apache.commons.exec.ExecuteException;
import org.apache.commons.exec.ExecuteWatchdog;
import org.apache.commons.exec.PumpStreamHandler;

/** Runs a program on this host, with no shell between. */
public final class Programs {
    private static final Duration LIMIT = Duration.ofHours(1);

    private Programs() {}

    /** Returns the program's output, or throws with its errors. */
    @CanIgnoreReturnValue
    public static ByteArrayOutputStream run(String program, List<String> arguments, Map<String, String> variables)
            throws IOException {
        CommandLine command = new CommandLine(program);
        arguments.forEach(argument -> command.addArgument(argument, false));
        Map<String, String> environment = new HashMap<>(System.getenv());
        environment.putAll(variables);
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        DefaultExecutor executor = DefaultExecutor.builder()
                .setExecuteStreamHandler(new PumpStreamHandler(output, errors))
                .get();
        executor.setWatchdog(ExecuteWatchdog.builder().setTimeout(LIMIT).get());
        try {
            executor.execute(command, environment);
        } catch (ExecuteException e) {
            throw Problem.UNAVAILABLE.error(
                    program + " failed: "
                            + Ascii.truncate(errors.toString(UTF_8).strip(), 1000, "..."),
                    e);
        } catch (IOException e) {
            throw Problem.FAILED.error(
                    "cannot run " + program + ": " + Throwables.getRootCause(e).getMessage(), e);
        }
        return output;
    }
}
