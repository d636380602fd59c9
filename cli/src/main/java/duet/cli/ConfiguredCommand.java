package duet.cli;

import duet.config.Config;
import duet.model.DuetException;
import duet.model.Problem;
import duet.sites.Attempt;
import duet.sites.Census;
import duet.sites.DatabaseCensus;
import duet.sites.Sites;
import duet.sites.SitesOfAll;
import duet.state.Readings;
import duet.state.StateDatabase;
import duet.state.StateOwner;
import duet.state.Timelines;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that needs the configuration. */
public abstract class ConfiguredCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    /** The databases that a command is for, unless --database names one. */
    protected enum Extent {
        /** The home database. */
        ONE,
        EACH,
        /** All of them, which cannot be narrowed. */
        INSTALLATION
    }

    /** Returns the exit status. */
    protected abstract int run(Config config);

    @Override
    public Integer call() {
        Config config = Config.load(configFile(), this::lacks);
        Optional<String> chosen = ((Main) spec.root().userObject()).database();
        if (chosen.isPresent()) {
            if (extent() == Extent.INSTALLATION) {
                throw Problem.USAGE.error(
                        spec.qualifiedName() + " is for all databases at once, and takes no --database");
            }
            return runOn(List.of(config.choose(chosen.get())));
        }
        return extent() == Extent.ONE ? runOn(List.of(config)) : runOnAll(config);
    }

    protected Extent extent() {
        return spec.commandLine().getParseResult().matchedPositionals().stream()
                        .anyMatch(given -> given.paramLabel().equals("TABLE"))
                ? Extent.ONE
                : Extent.EACH;
    }

    protected int runOnAll(Config home) {
        List<Config> all;
        try {
            all = new DatabaseCensus(home).databases();
        } catch (DuetException e) {
            Output.say("duet: " + e.getMessage());
            return Math.max(runOn(List.of(home)), ExitStatus.FAILED);
        }
        return runOn(all);
    }

    /** The home database comes first, if it is among them. */
    protected int runOn(List<Config> databases) {
        return roundOf(databases).inTurn(config -> witnessed(config, () -> run(config)));
    }

    protected final Round roundOf(List<Config> databases) {
        return new Round(databases, spec.commandLine().getParseResult().hasMatchedOption("--json"));
    }

    protected final boolean isNarrowed() {
        return ((Main) spec.root().userObject()).database().isPresent();
    }

    protected final int witnessed(Config config, IntSupplier work) {
        return changes() && !spec.commandLine().getParseResult().hasMatchedOption("--dry-run")
                ? new Witness(config, changedSite())
                        .watch(spec.root().commandLine().getParseResult().originalArgs(), work)
                : work.getAsInt();
    }

    /** Whether it belongs in the audit trail. */
    protected boolean changes() {
        return true;
    }

    /** The site whose role or tables it changes, and which then keeps the record too. */
    @Nullable
    protected String changedSite() {
        return null;
    }

    public final Path configFile() {
        return ((Main) spec.root().userObject()).configFile();
    }

    /** A file or variable that the configuration names is missing. */
    protected void lacks(DuetException missing) {
        throw missing;
    }

    /** A server that the controller has seen replaced is refused, if the state database is there to tell. */
    public final Sites openSites(Config config) {
        Optional<Timelines.Known> timelines = attemptState(
                        config, Duration.ofSeconds(10), state -> new Timelines(state).known())
                .value();
        Sites sites = openAnyServers(config);
        timelines.ifPresent(known -> sites.all()
                .forEach(site -> site.sessions().vetServerWith(session -> known.refuseReplaced(site.name(), session))));
        return sites;
    }

    protected final Sites openAnyServers(Config config) {
        return new Sites(config, spec.qualifiedName());
    }

    protected final SitesOfAll openSites(List<Config> databases) {
        return new SitesOfAll(databases, spec.qualifiedName());
    }

    public final StateDatabase openState(Config config) {
        return StateOwner.open(config, spec.qualifiedName());
    }

    protected final <T> Attempt<T> attemptState(Config config, Duration limit, Function<StateDatabase, T> work) {
        return StateOwner.attempt(config, spec.qualifiedName(), limit, work);
    }

    /** For a command that works without the state database too. */
    protected final Optional<StateDatabase> openStateIfThere(Config config) {
        return new Attempt<>("the state database", Census.PATIENCE, () -> openState(config)).value();
    }

    /** Has the status and the metrics tell how long ago this command last went well. */
    protected final void noteTime(Config config, String reading) {
        attemptState(config, Census.PATIENCE, state -> {
                    new Readings(state).record(reading, Instant.now().getEpochSecond());
                    return true;
                })
                .failure()
                .ifPresent(why -> Output.say("The metrics will not show this run: " + why));
    }
}
