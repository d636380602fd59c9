package duet.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import duet.model.InstallationId;
import duet.model.Json;
import duet.model.Shell;
import duet.transport.host.SpoolSettings;
import duet.transport.ssh.RemoteCommand;
import duet.transport.ssh.SshConnection;
import java.io.IOException;

/** The file that says whose a spool is. It is read by the host's shell, so that no agent starts in another's spool. */
final class SpoolOwner {
    private static final String FILE = "installation.json";
    private static final int MOST_BYTES = 1 << 16;

    private SpoolOwner() {}

    /** Changes nothing. */
    static InstallationId read(SshConnection host, SpoolSettings spool) throws IOException {
        return after("", host, spool);
    }

    /** Makes the spool if need be, gives it this owner unless it has one, and returns the one that it has. */
    static InstallationId claim(SshConnection host, SpoolSettings spool, InstallationId owner) throws IOException {
        // A link never replaces a file, so of two claims one wins.
        return after(
                prepare(spool)
                        + (owner.id() == null
                                ? ""
                                : "test -e %1$s || { %2$s && ln %1$s.$$ %1$s; rm -f %1$s.$$; }; "
                                        .formatted(path(spool), draft(spool, owner))),
                host,
                spool);
    }

    static InstallationId replace(SshConnection host, SpoolSettings spool, InstallationId owner) throws IOException {
        return after(
                prepare(spool) + "%2$s && mv %1$s.$$ %1$s || exit 1; ".formatted(path(spool), draft(spool, owner)),
                host,
                spool);
    }

    private static String prepare(SpoolSettings spool) {
        return ("umask 077; mkdir -p %1$s/agent || exit 1;"
                        + " test -O %1$s -a -O %1$s/agent || { echo the spool %1$s belongs to another user >&2; exit 1; }; ")
                .formatted(Shell.quote(spool.path()));
    }

    private static String draft(SpoolSettings spool, InstallationId owner) {
        return "printf '%s\\n' " + Shell.quote(Json.write(owner)) + " > " + path(spool) + ".$$";
    }

    private static String path(SpoolSettings spool) {
        return Shell.quote(spool.path() + "/" + FILE);
    }

    private static InstallationId after(String script, SshConnection host, SpoolSettings spool) throws IOException {
        // Whatever a login script prints comes before the file's name.
        try (RemoteCommand command =
                host.start(script + "echo; echo " + FILE + "; test ! -e %1$s || cat %1$s".formatted(path(spool)))) {
            String output = new String(command.output().readNBytes(MOST_BYTES), UTF_8);
            int start = output.indexOf("\n" + FILE + "\n");
            if (command.finish() != 0 || start < 0) {
                throw new IOException(command.errors());
            }
            String text = output.substring(start + FILE.length() + 2);
            return text.isBlank() ? InstallationId.UNKNOWN : Json.read(text, InstallationId.class);
        }
    }
}
