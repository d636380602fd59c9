package duet.sandbox;

import com.google.common.collect.ImmutableList;
import duet.model.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipalNotFoundException;
import java.util.List;

/** The operating system's user that servers run as. Databases refuse root, so root lends them an account. */
final class Account {
    static final boolean ROOT = "root".equals(System.getProperty("user.name"));

    static final String NAME = ROOT ? "postgres" : System.getProperty("user.name");

    private Account() {}

    /** The command line that runs a command as this user, in the same process. */
    static List<String> command(List<String> command) {
        if (!ROOT) {
            return command;
        }
        return ImmutableList.<String>builder()
                .add(Tools.find("setpriv", "util-linux"), "--reuid", NAME, "--regid", NAME, "--clear-groups")
                .addAll(command)
                .build();
    }

    static void give(Path path) throws IOException {
        if (!ROOT) {
            return;
        }
        try {
            Files.setOwner(
                    path, path.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(NAME));
        } catch (UserPrincipalNotFoundException e) {
            throw Problem.USAGE.error(
                    "Servers do not run as root, and there is no user " + NAME
                            + ". Install the Debian package postgresql, or run as an ordinary user.",
                    e);
        }
    }

    /** Fails early, and more clearly than a server would, on a folder or program that lies out of this user's reach. */
    static void mustReach(Path path) {
        if (ROOT && Tools.status(command(List.of("test", "-x", path.toString()))) != 0) {
            throw Problem.USAGE.error("The servers run as " + NAME + ", who cannot reach " + path
                    + ". Choose a place that every user may enter, such as /tmp.");
        }
    }
}
