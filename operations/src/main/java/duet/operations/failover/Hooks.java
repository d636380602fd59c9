package duet.operations.failover;

import duet.config.FailoverConfig;
import duet.model.Units;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.commons.exec.DefaultExecutor;
import org.apache.commons.exec.ProcessDestroyer;
import org.apache.commons.exec.PumpStreamHandler;
import org.jspecify.annotations.Nullable;

/** Runs the operator's programs on this host, with no shell between. Their output goes to stderr. */
final class Hooks {
    private final FailoverConfig config;
    private final Map<String, String> environment = new HashMap<>(System.getenv());

    Hooks(FailoverConfig config, boolean planned, String oldPrimary, String newPrimary, long epoch) {
        this.config = config;
        environment.putAll(Map.of(
                "DUET_EVENT",
                planned ? "switchover" : "failover",
                "DUET_OLD_PRIMARY",
                oldPrimary,
                "DUET_NEW_PRIMARY",
                newPrimary,
                "DUET_EPOCH",
                Long.toString(epoch)));
    }

    /** Returns what went wrong, if anything. */
    Optional<String> fence() {
        return run("fence_hook", config.fenceHook());
    }

    Optional<String> promoted() {
        return run("promoted_hook", config.promotedHook());
    }

    private Optional<String> run(String name, List<String> words) {
        if (words.isEmpty()) {
            return Optional.empty();
        }
        org.apache.commons.exec.CommandLine command = new org.apache.commons.exec.CommandLine(words.get(0));
        words.stream().skip(1).forEach(argument -> command.addArgument(argument, false));
        PumpStreamHandler streams = new PumpStreamHandler(System.err);
        // A child that the hook leaves running keeps the streams open.
        streams.setStopTimeout(Duration.ofMillis(100));
        DefaultExecutor executor =
                DefaultExecutor.builder().setExecuteStreamHandler(streams).get();
        Deadline deadline = new Deadline(config.hookTimeout());
        executor.setProcessDestroyer(deadline);
        try {
            executor.execute(command, environment);
            return Optional.empty();
        } catch (IOException e) {
            return deadline.passed
                    ? Optional.of(name + " was ended after " + Units.duration(config.hookTimeout()))
                    : deadline.succeeded() ? Optional.empty() : Optional.of(name + " failed: " + e.getMessage());
        }
    }

    /** Commons Exec's own watchdog only asks the one process to end, which a script and its children can ignore. */
    private static final class Deadline implements ProcessDestroyer {
        private final Duration limit;
        private volatile boolean passed;
        private @Nullable Process hook;

        Deadline(Duration limit) {
            this.limit = limit;
        }

        boolean succeeded() {
            return hook != null && !hook.isAlive() && hook.exitValue() == 0;
        }

        @Override
        public boolean add(Process process) {
            hook = process;
            CompletableFuture.delayedExecutor(limit.toMillis(), TimeUnit.MILLISECONDS)
                    .execute(() -> {
                        if (process.isAlive()) {
                            passed = true;
                            List<ProcessHandle> children = process.descendants().toList();
                            process.toHandle().destroyForcibly();
                            children.forEach(ProcessHandle::destroyForcibly);
                        }
                    });
            return true;
        }

        @Override
        public boolean remove(Process process) {
            return true;
        }

        @Override
        public int size() {
            return hook == null ? 0 : 1;
        }
    }
}
