package duet.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteSource;
import com.google.common.io.ByteStreams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.DuetException;
import duet.model.InstallationId;
import duet.model.Json;
import duet.model.Problem;
import duet.model.Shell;
import duet.model.Threads;
import duet.transport.host.AgentSettings;
import duet.transport.host.BorrowedCredentials;
import duet.transport.host.Pace;
import duet.transport.rpc.Handlers;
import duet.transport.rpc.Lines;
import duet.transport.rpc.Peer;
import duet.transport.rpc.Watchdog;
import duet.transport.ssh.Credentials;
import duet.transport.ssh.RemoteCommand;
import duet.transport.ssh.SshConnection;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;

/** Starts agents over SSH, after making sure that the host has this very build of the agent's jar. */
public final class AgentLauncher {
    private static final Duration START_LIMIT = Duration.ofSeconds(60);
    private static final int MOST_BANNER_BYTES = 1 << 16;
    private static final int JAR_DIFFERS = 42;
    /** The status with which ExitOnOutOfMemoryError ends a JVM. */
    private static final int OUT_OF_MEMORY = 3;

    private static final String JVM_OPTIONS =
            "-Xmx256m -XX:+UseSerialGC -XX:-UsePerfData -XX:+ExitOnOutOfMemoryError -XX:+DisplayVMOutputToStderr -Xlog:disable";

    private final ByteSource jar;
    private final String sha256;
    private final Credentials credentials;
    private final Duration patience;
    private final Object archives;
    private final Handlers handlers = new Handlers();

    /** Agents get {@code archives} as the second line of their input. */
    public AgentLauncher(ByteSource jar, String sha256, Credentials credentials, Duration patience, Object archives) {
        this.jar = jar;
        this.credentials = credentials;
        this.patience = patience;
        this.archives = archives;
        this.sha256 = sha256;
        BorrowedCredentials.lend(handlers, credentials);
        Pace.keepAccounts(handlers);
    }

    /** Work on a host that needs no agent. */
    interface Errand<T> {
        T on(SshConnection host) throws IOException;
    }

    @CanIgnoreReturnValue
    <T> T run(String siteName, SiteHosts site, String host, Errand<T> errand) {
        try (SshConnection connection = connect(siteName, site, host)) {
            Watchdog watchdog = new Watchdog(patience, connection::close);
            try (watchdog) {
                return errand.on(connection);
            }
        } catch (IOException e) {
            throw Problem.UNAVAILABLE.error(label(siteName, host) + ": " + e.getMessage(), e);
        }
    }

    static String spoolLabel(String siteName, SiteHosts site, String host) {
        return "the spool " + site.spool().path() + " on " + label(siteName, host);
    }

    private static String label(String siteName, String host) {
        return "host " + host + " of site " + siteName;
    }

    private SshConnection connect(String siteName, SiteHosts site, String host) {
        try {
            return SshConnection.open(site.routeFromController(host), credentials);
        } catch (DuetException e) {
            throw Problem.UNAVAILABLE.error(label(siteName, host) + ": " + e.getMessage(), e);
        }
    }

    Peer launch(String siteName, SiteHosts site, String host, InstallationId identity) {
        String label = label(siteName, host);
        SshConnection connection = connect(siteName, site, host);
        Watchdog watchdog = new Watchdog(START_LIMIT, connection::close);
        try (watchdog) {
            InstallationId owner = SpoolOwner.claim(connection, site.spool(), identity);
            // Without an id no controller runs, and so nothing is swept.
            if (identity.id() != null) {
                identity.require(owner, spoolLabel(siteName, site, host));
            }
            RemoteCommand agent = start(
                    connection,
                    site,
                    install(connection, site, watchdog),
                    new AgentSettings(host, identity, site.spool(), site.bin(), patience));
            Peer peer = Peer.open(
                    label,
                    agent.output(),
                    agent.input(),
                    handlers,
                    patience,
                    () -> agent.exitStatus() == OUT_OF_MEMORY);
            peer.ended().thenRunAsync(connection::close, work -> Threads.start("hang-up", work));
            return peer;
        } catch (DuetException e) {
            connection.close();
            throw e;
        } catch (IOException e) {
            connection.close();
            throw Problem.UNAVAILABLE.error(
                    "cannot start the agent on " + label + ": " + (watchdog.barked() ? "no answer" : e.getMessage()),
                    e);
        }
    }

    /** Returns the jar's path, quoted. */
    private String install(SshConnection connection, SiteHosts site, Watchdog watchdog) throws IOException {
        String spool = Shell.quote(site.spool().path());
        String path = site.agentJar() != null ? Shell.quote(site.agentJar()) : spool + "/agent/" + sha256 + ".jar";
        String matches = "test \"$(sha256sum < " + path + ")\" = '" + sha256 + "  -' || exit " + JAR_DIFFERS;
        if (succeeds(connection, matches, InputStream.nullInputStream())) {
            return path;
        }
        if (site.agentJar() != null) {
            throw new IOException(
                    site.agentJar() + " is missing or is not this release's agent, whose SHA-256 is " + sha256);
        }
        String upload = "umask 077; cat > " + path + ".$$ && mv " + path + ".$$ " + path + " || { rm -f " + path
                + ".$$; exit 1; }; ";
        try (InputStream content = watchdog.fedBy(jar.openStream())) {
            if (!succeeds(connection, upload + matches, content)) {
                throw new IOException("the uploaded jar has the wrong checksum; is sha256sum installed?");
            }
        }
        return path;
    }

    private static boolean succeeds(SshConnection connection, String script, InputStream input) throws IOException {
        try (RemoteCommand command = connection.start(script)) {
            input.transferTo(command.input());
            int status = command.finish();
            if (status != 0 && status != JAR_DIFFERS) {
                throw new IOException(command.errors());
            }
            return status == 0;
        }
    }

    private RemoteCommand start(SshConnection connection, SiteHosts site, String jarPath, AgentSettings settings)
            throws IOException {
        RemoteCommand agent = connection.start(
                "umask 077; cd " + Shell.quote(site.spool().path() + "/agent") + " && LC_ALL=C.UTF-8 exec "
                        + Shell.quote(site.java()) + " " + JVM_OPTIONS + " -Djava.io.tmpdir=. -jar " + jarPath);
        try {

            agent.input().write((Json.write(settings) + "\n" + Json.write(archives) + "\n").getBytes(UTF_8));
            agent.input().flush();
            InputStream banner = ByteStreams.limit(agent.output(), MOST_BANNER_BYTES);
            String line;
            do {
                line = Lines.read(banner);
            } while (!line.endsWith(AgentSettings.GREETING));
            return agent;
        } catch (IOException e) {
            agent.finish();
            throw new IOException(agent.errors() + " (hosts need Java 17 or later; see the site's 'java' setting)", e);
        }
    }
}
