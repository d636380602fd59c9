package duet.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import duet.config.Config;
import duet.model.Deed;
import duet.model.DuetException;
import duet.model.Shell;
import duet.model.Threads;
import duet.sites.Sites;
import duet.state.Audit;
import duet.state.StateDatabase;
import duet.state.StateOwner;
import duet.warehouse.site.SiteAudit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records a command at its start and at its end. A record that cannot be written is said, and stops no command. */
final class Witness {
    private static final Logger LOG = LoggerFactory.getLogger(Witness.class);
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final Duration FOR_THE_SILENT = Duration.ofSeconds(2);

    private final Config config;
    private final @Nullable String site;

    /** @param site the one that keeps the record too */
    Witness(Config config, @Nullable String site) {
        this.config = config;
        this.site = site;
    }

    int watch(List<String> arguments, IntSupplier command) {
        Deed deed = new Deed(
                UUID.randomUUID(),
                Instant.now().truncatedTo(ChronoUnit.MILLIS),
                operator(),
                host(),
                spell(arguments),
                null);
        // A failover must not wait for a state database that is silent.
        Map<String, CompletableFuture<Boolean>> begun = record(deed);
        String result = "killed";
        try {
            int status = command.getAsInt();
            result = status == ExitStatus.DONE ? "done" : "ended with status " + status;
            return status;
        } catch (RuntimeException e) {
            result = "failed: " + DuetException.from(e).getMessage();
            throw e;
        } finally {
            record(deed.ended(Grid.printable(result)))
                    .forEach((place, ended) -> await(place, ended, requireNonNull(begun.get(place))));
        }
    }

    private Map<String, CompletableFuture<Boolean>> record(Deed deed) {
        Map<String, Runnable> places = new LinkedHashMap<>();
        if (site != null && config.sites().containsKey(site)) {
            places.put("site " + site, () -> {
                try (Sites sites = new Sites(config, "duet audit")) {
                    sites.get(site).sessions().run(session -> SiteAudit.add(session, deed));
                }
            });
        }
        places.put("the state database", () -> {
            try (StateDatabase state = StateOwner.open(config, "duet audit")) {
                new Audit(state).add(deed, site != null);
            }
        });
        return ImmutableMap.copyOf(Maps.transformValues(
                places,
                write -> Threads.supply("audit", () -> {
                    write.run();
                    return true;
                })));
    }

    /** A place that has not even answered to the start is not waited for again. */
    private void await(String place, CompletableFuture<Boolean> ended, CompletableFuture<Boolean> begun) {
        Duration patience =
                begun.isCompletedExceptionally() || (!begun.isDone() && site != null) ? FOR_THE_SILENT : PATIENCE;
        if (!ended.exceptionally(failure -> {
                    LOG.debug("could not write to {}", place, failure);
                    return false;
                })
                .completeOnTimeout(false, patience.toMillis(), TimeUnit.MILLISECONDS)
                .join()) {
            Output.say("The audit trail in " + place + " could not be written.");
        }
    }

    private static String spell(List<String> arguments) {
        return Grid.printable("duet "
                + arguments.stream()
                        .map(word -> word.matches("[\\w./:=+@,-]+") ? word : Shell.quote(word))
                        .collect(joining(" ")));
    }

    private static String operator() {
        String through = System.getenv("SUDO_USER");
        return Grid.printable(
                System.getProperty("user.name") + (Strings.isNullOrEmpty(through) ? "" : " (sudo by " + through + ")"));
    }

    /** The kernel's name for it, which needs no look-up. */
    private static String host() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
