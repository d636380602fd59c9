package duet.sandbox;

import duet.model.Problem;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One database node, sshd or carbon. It outlives the JVM that started it. */
public final class ServerProcess {
    private static final Duration START_LIMIT = Duration.ofMinutes(2);
    private static final Duration STOP_LIMIT = Duration.ofSeconds(15);
    // What pg_isready says of a server that takes connections, and of a Greenplum mirror that is streaming.
    private static final Set<Integer> READY = Set.of(0, 64);
    private static final int LOG_LINES_SHOWN = 10;

    private final Launch launch;
    private final ProcessFamily family;

    ServerProcess(Launch launch) {
        this.launch = launch;
        this.family = new ProcessFamily(launch.folder());
    }

    public String name() {
        return launch.name();
    }

    public int port() {
        return launch.port();
    }

    public Path log() {
        return family.log();
    }

    public boolean running() {
        return family.head().isPresent();
    }

    /** The postmaster, or the process that listens. */
    public long pid() {
        return family.head()
                .orElseThrow(() -> Problem.FAILED.error(name() + " is not running"))
                .pid();
    }

    /** The server and all that stems from it: backends and their COPY programs, or SSH sessions and their commands. */
    public List<ProcessHandle> processes() {
        return family.members();
    }

    /** Starts the server on its usual port, unless it is running, and waits until it answers. */
    public void start() {
        if (!running()) {
            // Survivors of a killed server would hold on to its shared memory.
            kill();
            spawn();
        }
        if (!Waiting.until(START_LIMIT, () -> !running() || ready()) || !running()) {
            List<String> lines = Folders.read(log()).lines().toList();
            throw Problem.FAILED.error(name() + " did not start. " + log() + " ends with:\n"
                    + String.join("\n", lines.subList(Math.max(0, lines.size() - LOG_LINES_SHOWN), lines.size())));
        }
    }

    /** Shuts the server down in good order, and then ends all that is left of its {@link #processes}. */
    public void stop() {
        end(launch.kind().orderly);
    }

    /** Sends SIGKILL to all of its {@link #processes}. */
    public void kill() {
        kill(processes());
    }

    /** Sends SIGSTOP to all of its {@link #processes}. */
    public void freeze() {
        // The head goes first, so that it starts no child that the list would miss.
        ProcessFamily.signal("STOP", family.head().stream().toList());
        ProcessFamily.signal("STOP", processes());
    }

    public void thaw() {
        ProcessFamily.signal("CONT", processes());
    }

    /** Stops the server without waiting for it to save anything. */
    void discard() {
        end(launch.kind().hurried);
    }

    private void end(String signal) {
        List<ProcessHandle> before = processes();
        ProcessFamily.signal("CONT", before);
        ProcessFamily.signal(signal, family.head().stream().toList());
        Waiting.until(STOP_LIMIT, () -> !running());
        kill(before);
    }

    private void kill(List<ProcessHandle> known) {
        known.forEach(ProcessHandle::destroyForcibly);
        boolean gone = Waiting.until(STOP_LIMIT, () -> {
            List<ProcessHandle> left = processes();
            left.forEach(ProcessHandle::destroyForcibly);
            return left.isEmpty();
        });
        if (!gone) {
            throw Problem.FAILED.error(name() + " left processes that would not end: " + processes());
        }
    }

    private void spawn() {
        // In a session of its own, the server is safe from the terminal's Ctrl-C.
        List<String> command = new ArrayList<>(List.of(Tools.find("setsid", "util-linux")));
        Optional.ofNullable(launch.mount()).ifPresent(mount -> command.addAll(mount.prefix()));
        command.addAll(Account.command(launch.command()));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(launch.folder().toFile())
                .redirectInput(new File("/dev/null"))
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        Folders.append(log(), "").toFile()))
                .redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().putAll(Tools.ENVIRONMENT);
        builder.environment().putAll(launch.environment());
        builder.environment().put(ProcessFamily.MARK, launch.folder().toString());
        try {
            family.recordHead(builder.start().toHandle());
        } catch (IOException e) {
            throw Problem.FAILED.error("cannot start " + name() + ": " + e.getMessage(), e);
        }
    }

    private boolean ready() {
        return Loopback.answers(port()) && (launch.probe().isEmpty() || READY.contains(Tools.status(launch.probe())));
    }
}
