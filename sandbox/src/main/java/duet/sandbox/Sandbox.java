package duet.sandbox;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import duet.model.Problem;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Two sites with their sshd servers and jump hosts, a state database and an archive, all in one folder. */
public final class Sandbox {
    private final Layout layout;

    private Sandbox(Layout layout) {
        this.layout = layout;
    }

    /** Starts everything in a new or empty folder. After a failure nothing runs, and the logs are still there. */
    public static Sandbox up(Path dir, SandboxOptions options) {
        Account.mustReach(ClientFiles.JAVA);
        Layout layout = Layout.plan(Folders.claim(dir), options);
        layout.save();
        Sandbox sandbox = new Sandbox(layout);
        try {
            Folders.create(layout.archive());
            layout.clusters().forEach(ClusterPlan::makeFolders);
            Waiting.forAll(
                    List.<Runnable>of(() -> ClusterBuilder.build(layout.clusters()), sandbox::startSshds),
                    Runnable::run);
            ClientFiles.write(layout);
            return sandbox;
        } catch (RuntimeException e) {
            sandbox.down();
            throw e;
        }
    }

    /** Finds a sandbox that this or another process started. */
    public static Sandbox open(Path dir) {
        return new Sandbox(Layout.load(dir));
    }

    /** Ends every server and all that they started, frozen or not. The folder stays. */
    public void down() {
        Waiting.forAll(servers(), ServerProcess::discard);
    }

    public Path dir() {
        return layout.dir();
    }

    public Path configFile() {
        return layout.configFile();
    }

    public Path archive() {
        return layout.archive();
    }

    public Path clientKey() {
        return layout.clientKey();
    }

    public Path knownHosts() {
        return layout.knownHosts();
    }

    /** The operating system's user that runs the servers and logs in over SSH. */
    public String osUser() {
        return Account.NAME;
    }

    public Endpoint main() {
        return new Endpoint(layout.main().cluster());
    }

    public Endpoint reserve() {
        return new Endpoint(layout.reserve().cluster());
    }

    /** Only in a sandbox that was started with one. */
    public Endpoint third() {
        return new Endpoint(
                requireNonNull(layout.third(), "there is no third site").cluster());
    }

    public Endpoint state() {
        return new Endpoint(layout.state());
    }

    public List<ServerProcess> servers() {
        Stream<Launch> databases = layout.clusters().stream()
                .flatMap(cluster -> cluster.nodes().stream().map(cluster::launch));
        return Stream.concat(databases, layout.sshds().stream().map(Sshd::launch))
                .map(ServerProcess::new)
                .toList();
    }

    /** One of state, main, main-seg0, main-mirror0, sshd-main and jump-main, or their like for reserve. */
    public ServerProcess server(String name) {
        return servers().stream()
                .filter(server -> server.name().equals(name))
                .findFirst()
                .orElseThrow(() -> Problem.USAGE.error("The sandbox has no server " + name + ". It has "
                        + servers().stream().map(ServerProcess::name).collect(joining(", ")) + "."));
    }

    private void startSshds() {
        Folders.create(requireNonNull(clientKey().getParent()));
        String clientKey = Sshd.generateKey(clientKey());
        for (Sshd sshd : layout.sshds()) {
            Folders.append(knownHosts(), sshd.install(clientKey));
            new ServerProcess(sshd.launch()).start();
        }
    }
}
