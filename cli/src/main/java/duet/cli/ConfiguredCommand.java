package duet.cli;

import duet.config.Config;
import duet.model.DuetException;
import duet.sites.Sites;
import duet.state.StateDatabase;
import duet.state.StateOwner;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that needs the configuration. */
public abstract class ConfiguredCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    /** Returns the exit status. */
    protected abstract int run(Config config);

    @Override
    public Integer call() {
        Config config = Config.load(configFile(), this::lacks);
        return changes() && !spec.commandLine().getParseResult().hasMatchedOption("--dry-run")
                ? new Witness(config, changedSite())
                        .watch(spec.root().commandLine().getParseResult().originalArgs(), () -> run(config))
                : run(config);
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

    public final Sites openSites(Config config) {
        return new Sites(config, spec.qualifiedName());
    }

    public final StateDatabase openState(Config config) {
        return StateOwner.open(config, spec.qualifiedName());
    }
}
