package duet.cli;

import com.google.common.base.Strings;
import duet.model.Problem;
import picocli.CommandLine.Option;

/** The options of a command that can lose data. */
public final class Confirmation {
    @Option(names = "--dry-run", description = "Show what would happen, and change nothing.")
    private boolean dryRun;

    @Option(names = "--yes", description = "Do not ask first.")
    private boolean yes;

    public boolean isDryRun() {
        return dryRun;
    }

    public boolean willAsk() {
        return !dryRun && !yes;
    }

    /** Whether to go ahead. Throws if the operator says no or cannot be asked. */
    public boolean allows(String question) {
        if (dryRun || yes) {
            return !dryRun;
        }
        java.io.Console console = System.console();
        if (console == null) {
            throw Problem.USAGE.error(question + " There is no terminal to ask on: give --yes.");
        }
        if (!Strings.nullToEmpty(console.readLine("%s [y/N] ", question))
                .strip()
                .matches("(?i)y|yes")) {
            throw Problem.REFUSED.error("nothing was changed");
        }
        return true;
    }
}
