package duet.sandbox;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to start one server. It is stored, so that another process can stop the server and start it again.
 *
 * @param probe a command that tells when the server is ready, or nothing if an open port says enough
 */
record Launch(
        String name,
        Kind kind,
        Path folder,
        int port,
        List<String> command,
        Map<String, String> environment,
        List<String> probe,
        @Nullable Mount mount) {

    /** Which signals end a server in good order, and in a hurry. */
    enum Kind {
        // Unlike SIGKILL, SIGQUIT lets a database release its shared memory.
        DATABASE("INT", "QUIT"),
        SERVICE("TERM", "KILL");

        final String orderly;
        final String hurried;

        Kind(String orderly, String hurried) {
            this.orderly = orderly;
            this.hurried = hurried;
        }
    }

    static Launch service(String name, Path folder, int port, String... command) {
        return new Launch(name, Kind.SERVICE, folder, port, List.of(command), Map.of(), List.of(), null);
    }

    Launch with(@Nullable Mount own) {
        return new Launch(name, kind, folder, port, command, environment, probe, own);
    }
}
