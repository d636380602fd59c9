package duet.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Runs a program on this host, with no shell between. One that outlasts its limit is killed with all its children. */
public final class Programs {
    private static final Duration USUAL_LIMIT = Duration.ofHours(1);
    /** A child that the program leaves running keeps its streams open. */
    private static final Duration LINGER = Duration.ofMillis(100);

    /** Its status is empty if it had to be killed. */
    public record Ended(OptionalInt status, ByteArrayOutputStream output, String errors) {
        public boolean succeeded() {
            return status.orElse(-1) == 0;
        }
    }

    private Programs() {}

    /** Returns what it printed, or throws with its errors. The variables are added to this process's own. */
    @CanIgnoreReturnValue
    public static ByteArrayOutputStream outputOf(String name, List<String> arguments, Map<String, String> variables) {
        ProcessBuilder program = new ProcessBuilder(name);
        program.command().addAll(arguments);
        program.environment().putAll(variables);
        Ended ended = run(program, "", USUAL_LIMIT);
        if (!ended.succeeded()) {
            throw Problem.UNAVAILABLE.error(name + " failed: " + Ascii.truncate(ended.errors(), 1000, "..."));
        }
        return ended.output();
    }

    /** Keeps all that it prints. */
    public static Ended run(ProcessBuilder program, String input, Duration limit) {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        Process process = start(program, input);
        CompletableFuture<?> done = CompletableFuture.allOf(
                process.onExit(), pump(process.getInputStream(), output), pump(process.getErrorStream(), errors));
        return new Ended(
                statusOf(process, done, limit), output, errors.toString(UTF_8).strip());
    }

    /** Passes what it prints on to this process's stderr. Returns its status, or nothing if it had to be killed. */
    public static OptionalInt relay(ProcessBuilder program, Duration limit) {
        Process process = start(program.redirectErrorStream(true), "");
        CompletableFuture<?> printed = pump(process.getInputStream(), System.err);
        OptionalInt status = statusOf(process, process.onExit(), limit);
        endsWithin(printed, LINGER);
        return status;
    }

    private static Process start(ProcessBuilder program, String input) {
        try {
            Process process = program.start();
            Threads.start("input", () -> {
                try (OutputStream stream = process.getOutputStream()) {
                    stream.write(input.getBytes(UTF_8));
                } catch (IOException e) {
                    // It ended without reading, and its status tells whether that matters.
                }
            });
            return process;
        } catch (IOException e) {
            throw Problem.FAILED.error(
                    "cannot run " + program.command().get(0) + ": "
                            + Throwables.getRootCause(e).getMessage(),
                    e);
        }
    }

    private static CompletableFuture<Long> pump(InputStream from, OutputStream to) {
        return Threads.supply("output", () -> {
            try (from) {
                return from.transferTo(to);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private static OptionalInt statusOf(Process process, CompletableFuture<?> done, Duration limit) {
        try {
            return endsWithin(done, limit) ? OptionalInt.of(process.exitValue()) : OptionalInt.empty();
        } finally {
            if (process.isAlive()) {
                List<ProcessHandle> children = process.descendants().toList();
                process.toHandle().destroyForcibly();
                children.forEach(ProcessHandle::destroyForcibly);
            }
        }
    }

    @CanIgnoreReturnValue
    private static boolean endsWithin(CompletableFuture<?> work, Duration limit) {
        return Threads.await(
                work.thenApply(any -> true).completeOnTimeout(false, limit.toMillis(), TimeUnit.MILLISECONDS));
    }
}
