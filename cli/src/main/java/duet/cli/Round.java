package duet.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import duet.config.Config;
import duet.model.DuetException;
import duet.model.Threads;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** Takes a command through several databases. One that fails holds up no other. */
public record Round(List<Config> databases, boolean json) {
    /** Returns the first exit status that is not 0. Each database's output comes under its name. */
    public int inTurn(ToIntFunction<Config> work) {
        if (databases.size() == 1) {
            return work.applyAsInt(databases.get(0));
        }
        int status = ExitStatus.DONE;
        for (Config config : databases) {
            if (!json) {
                System.out.println(
                        (config.isFurther() ? "\n" : "") + Grid.printable("-- Database " + config.database()));
            }
            int own = Output.under(config.database(), () -> attempt(config, work));
            status = status == ExitStatus.DONE ? own : status;
        }
        return status;
    }

    /** Starts the work for all. The result gives each one's, when it has come, or throws its failure. */
    public <T> Function<Config, T> atOnce(Function<Config, T> work) {
        Map<String, CompletableFuture<T>> results = databases.stream()
                .collect(
                        toMap(Config::database, config -> Threads.supply(config.database(), () -> work.apply(config))));
        return config -> Threads.await(requireNonNull(results.get(config.database())));
    }

    /** For lines that come from all at once. */
    public Consumer<String> voiceOf(Config config) {
        return line -> Output.say((databases.size() == 1 ? "" : "[" + config.database() + "] ") + line);
    }

    private static int attempt(Config config, ToIntFunction<Config> work) {
        try {
            return work.applyAsInt(config);
        } catch (RuntimeException e) {
            DuetException failure = DuetException.from(e);
            Output.say("duet: database " + config.database() + ": " + failure.getMessage());
            return ExitStatus.of(failure);
        }
    }
}
