package duet.operations.failover;

import com.google.common.base.Ascii;
import duet.config.FailoverConfig;
import duet.model.DuetException;
import duet.model.Programs;
import duet.model.Units;
import duet.warehouse.site.Promotion;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** Runs the operator's programs on this host, with no shell between. Their output goes to stderr. */
final class Hooks {
    private final FailoverConfig config;
    private final Map<String, String> variables;

    Hooks(FailoverConfig config, Promotion.Kind kind, String oldPrimary, String newPrimary, long epoch) {
        this.config = config;
        variables = Map.of(
                "DUET_EVENT",
                Ascii.toLowerCase(kind.name()),
                "DUET_OLD_PRIMARY",
                oldPrimary,
                "DUET_NEW_PRIMARY",
                newPrimary,
                "DUET_EPOCH",
                Long.toString(epoch));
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
        ProcessBuilder hook = new ProcessBuilder(words);
        hook.environment().putAll(variables);
        try {
            OptionalInt status = Programs.relay(hook, config.hookTimeout());
            if (status.isEmpty()) {
                return Optional.of(name + " was ended after " + Units.duration(config.hookTimeout()));
            }
            return status.getAsInt() == 0
                    ? Optional.empty()
                    : Optional.of(name + " failed with status " + status.getAsInt());
        } catch (DuetException e) {
            return Optional.of(name + " failed: " + e.getMessage());
        }
    }
}
