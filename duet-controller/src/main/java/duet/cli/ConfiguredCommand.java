package duet.cli;

import duet.config.Config;
import duet.model.DuetException;
import duet.sites.Sites;
import duet.state.StateDatabase;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that needs the configuration. */
abstract class ConfiguredCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    /** Returns the exit status. */
    abstract int run(Config config);

    @Override
    public Integer call() {
        Config config = Config.load(configFile(), this::lacks);
        return changes() && !spec.commandLine().getParseResult().hasMatchedOption("--dry-run")
                ? new Witness(config, changedSite())
                        .watch(spec.root().commandLine().getParseResult().originalArgs(), () -> run(config))
                : run(config);
    }

    /** Whether it belongs in the audit trail. */
    boolean changes() {
        return true;
    }

    /** The site whose role or tables it changes, and which then keeps the record too. */
    @Nullable
    String changedSite() {
        return null;
    }

    final Path configFile() {
        return ((Main) spec.root().userObject()).configFile();
    }

    /** A file or variable that the configuration names is missing. */
    void lacks(DuetException missing) {
        throw missing;
    }

    final Sites openSites(Config config) {
        return new Sites(config, spec.qualifiedName());
    }

    final StateDatabase openState(Config config) {
        return new StateDatabase(config.stateDatabase(), spec.qualifiedName(), null);
    }
}
