package duet.transport.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import com.jcraft.jsch.ChannelExec;
import com.jcraft.jsch.Identity;
import com.jcraft.jsch.JSch;
import com.jcraft.jsch.JSchChangedHostKeyException;
import com.jcraft.jsch.JSchException;
import com.jcraft.jsch.JSchUnknownHostKeyException;
import com.jcraft.jsch.Session;
import com.jcraft.jsch.SocketFactory;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Shell;
import duet.model.Threads;
import duet.transport.rpc.Watchdog;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A login at the end of a route of hops. */
public final class SshConnection implements AutoCloseable {
    static final int LOGIN_MILLIS = 15_000;
    private static final int KEEP_ALIVE_MILLIS = 10_000;
    private static final Pattern TURNED_AWAY =
            Pattern.compile("closed by foreign host|Connection reset|Broken pipe|invalid server's version string");
    private static final Duration CROWD_PATIENCE = Duration.ofSeconds(20);
    private static final long FIRST_PAUSE_MILLIS = 200;
    private static final long LONGEST_PAUSE_MILLIS = 3000;
    private static final Logger LOG = LoggerFactory.getLogger(SshConnection.class);

    private final Socket socket = new Socket();
    private final List<Session> sessions = new CopyOnWriteArrayList<>();

    private SshConnection() {}

    /** By default sshd hangs up on some of the logins past ten, which are then tried again. */
    public static SshConnection open(List<Hop> route, Credentials credentials) {
        KnownHosts knownHosts = credentials.knownHosts();
        List<Identity> identities = credentials.identities();
        Stopwatch watch = Stopwatch.createStarted();
        for (long most = FIRST_PAUSE_MILLIS; ; most = Math.min(2 * most, LONGEST_PAUSE_MILLIS)) {
            try {
                return open(route, knownHosts, identities);
            } catch (DuetException e) {
                if (!TURNED_AWAY.matcher(e.getMessage()).find()
                        || watch.elapsed().compareTo(CROWD_PATIENCE) > 0) {
                    throw e;
                }
                Threads.sleep(Duration.ofMillis(ThreadLocalRandom.current().nextLong(most / 4, most)));
            }
        }
    }

    private static SshConnection open(List<Hop> route, KnownHosts knownHosts, List<Identity> identities) {
        SshConnection connection = new SshConnection();
        for (Hop hop : route) {
            // Only the first hop has a socket, and so a time-out, of its own.
            Watchdog watchdog = new Watchdog(Duration.ofMillis(LOGIN_MILLIS), connection::close);
            try (watchdog) {
                connection.logIn(hop, knownHosts, identities);
            } catch (JSchException | IOException | DuetException e) {
                connection.close();
                String reason = watchdog.barked() ? "no answer" : reasonOf(e);
                throw Problem.UNAVAILABLE.error("cannot log in to " + hop + ": " + reason, e);
            }
        }
        return connection;
    }

    public boolean isOpen() {
        return !socket.isClosed() && sessions.stream().allMatch(Session::isConnected);
    }

    /** Starts a script under sh, whatever the user's login shell. */
    public RemoteCommand start(String script) throws IOException {
        try {
            return new RemoteCommand((ChannelExec) last().openChannel("exec"), "exec sh -c " + Shell.quote(script));
        } catch (JSchException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /** Listens on a free loopback port, which it returns, and forwards from there to an address behind the route. */
    public int forward(String host, int port) throws IOException {
        try {
            return last().setPortForwardingL("127.0.0.1", 0, host, port);
        } catch (JSchException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /** Closes the socket first, which frees every thread that waits on a silent link. */
    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            LOG.debug("could not close a socket", e);
        }
        sessions.forEach(Session::disconnect);
    }

    private Session last() {
        return sessions.get(sessions.size() - 1);
    }

    private void logIn(Hop hop, KnownHosts knownHosts, List<Identity> identities) throws JSchException, IOException {
        JSch jsch = new JSch();
        jsch.setKnownHosts(new ByteArrayInputStream(knownHosts.text().getBytes(UTF_8)));
        for (Identity identity : identities) {
            jsch.addIdentity(identity, null);
        }
        Session session = jsch.getSession(hop.user(), hop.host(), hop.port());
        session.setConfig("StrictHostKeyChecking", "yes");
        session.setConfig("PreferredAuthentications", "publickey");
        session.setDaemonThread(true);
        if (sessions.isEmpty()) {
            session.setSocketFactory(new OwnSocket());
            session.setServerAliveInterval(KEEP_ALIVE_MILLIS);
            session.setServerAliveCountMax(3);
        } else {
            session.setProxy(new JumpProxy(last(), hop));
        }
        try {
            session.connect(LOGIN_MILLIS);
        } catch (JSchUnknownHostKeyException | JSchChangedHostKeyException e) {
            throw knownHosts.refusal(hop, session.getHostKey(), e instanceof JSchChangedHostKeyException);
        }
        sessions.add(session);
    }

    private static String reasonOf(Exception failure) {
        Throwable root = Throwables.getRootCause(failure);
        if (root instanceof UnknownHostException) {
            return "unknown host";
        }
        String message = String.valueOf(root.getMessage());
        return message.startsWith("channel is not opened") ? "the jump host before it cannot connect to it" : message;
    }

    private final class OwnSocket implements SocketFactory {
        @Override
        public Socket createSocket(String host, int port) throws IOException {
            socket.connect(new InetSocketAddress(host, port), LOGIN_MILLIS);
            return socket;
        }

        @Override
        public InputStream getInputStream(Socket connected) throws IOException {
            return connected.getInputStream();
        }

        @Override
        public OutputStream getOutputStream(Socket connected) throws IOException {
            return connected.getOutputStream();
        }
    }
}
