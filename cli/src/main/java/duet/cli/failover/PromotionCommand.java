package duet.cli.failover;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.cli.ConfiguredCommand;
import duet.cli.ExitStatus;
import duet.cli.Output;
import duet.cli.Round;
import duet.config.Config;
import duet.operations.failover.Bystander;
import duet.operations.failover.Lockstep;
import duet.sites.Attempt;
import duet.sites.SitesOfAll;
import duet.warehouse.site.Promotion;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.ToIntFunction;

/** A command that changes the primary of all databases together. */
abstract class PromotionCommand extends ConfiguredCommand {
    @Override
    protected final Extent extent() {
        return Extent.INSTALLATION;
    }

    @Override
    protected final int runOn(List<Config> databases) {
        return witnessed(databases.get(0), () -> {
            try (SitesOfAll sites = openSites(databases)) {
                return promote(roundOf(databases), sites);
            }
        });
    }

    @Override
    protected final int run(Config config) {
        return runOn(List.of(config));
    }

    /** Returns the exit status. */
    abstract int promote(Round round, SitesOfAll sites);

    /** The databases that need no promotion beside others that do. Empty if all are alike. */
    static Map<String, Bystander> bystanders(Round round, SitesOfAll sites, String site, Promotion.Kind kind) {
        Map<String, Bystander> found = new HashMap<>();
        if (round.databases().size() > 1) {
            round.databases().stream()
                    .map(config -> new Attempt<>(
                            "site " + site,
                            Duration.ofMinutes(1),
                            () -> Bystander.find(
                                    config, sites.of(config), sites.of(config).get(site), kind)))
                    .toList()
                    .forEach(attempt -> attempt.value()
                            .flatMap(one -> one)
                            .ifPresent(one -> found.put(one.config().database(), one)));
        }
        return found.size() == round.databases().size() ? Map.of() : found;
    }

    /** Promotes all at once, and then prints each one's outcome. Returns the exit status. */
    static <T> int inLockstep(
            Round round,
            Map<String, Bystander> bystanders,
            BiFunction<Config, Lockstep, T> promotion,
            ToIntFunction<T> print) {
        Lockstep all = new Lockstep(round.databases().size());
        Function<Config, IntSupplier> outcomes =
                round.atOnce(config -> all.<IntSupplier>takePart(config.database(), () -> {
                    Bystander bystander = bystanders.get(config.database());
                    if (bystander != null) {
                        List<String> failures = bystander.accompany(all);
                        return () -> {
                            sayStandsBy(bystander);
                            return FailoverCommand.finish(failures);
                        };
                    }
                    T outcome = promotion.apply(config, all);
                    return () -> print.applyAsInt(outcome);
                }));
        return round.inTurn(config -> outcomes.apply(config).getAsInt());
    }

    /** Shows what each would do. Returns the exit status. */
    @CanIgnoreReturnValue
    static <T> int preview(
            Round round, Map<String, Bystander> bystanders, Function<Config, T> plan, Consumer<T> print) {
        Function<Config, T> plans = new Round(
                        round.databases().stream()
                                .filter(config -> !bystanders.containsKey(config.database()))
                                .toList(),
                        round.json())
                .atOnce(plan);
        return round.inTurn(config -> {
            Optional.ofNullable(bystanders.get(config.database()))
                    .ifPresentOrElse(PromotionCommand::sayStandsBy, () -> print.accept(plans.apply(config)));
            return ExitStatus.DONE;
        });
    }

    private static void sayStandsBy(Bystander bystander) {
        Output.say("Site " + bystander.target().name() + " is the primary of database "
                + bystander.config().database() + " already.");
    }

    static void sayLeftBehind(List<String> unprotected) {
        if (!unprotected.isEmpty()) {
            Output.say("Left on the old site, since it is not protected: database " + String.join(", ", unprotected));
        }
    }
}
