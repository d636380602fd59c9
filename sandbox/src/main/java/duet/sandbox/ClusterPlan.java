package duet.sandbox;

import static java.util.Objects.requireNonNull;

import duet.model.Problem;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The nodes of one database cluster with their folders and ports, the coordinator first. */
record ClusterPlan(
        Engine engine, Path bin, int major, Path folder, String database, List<Node> nodes, boolean ownSpools) {
    private static final Pattern VERSION = Pattern.compile("(\\d+)\\.");

    static ClusterPlan of(Path dir, String name, String database, SandboxOptions options, int segments) {
        Path bin = name.equals("reserve") && options.reserveBin() != null
                ? options.reserveBin()
                : options.engine().bin();
        Account.mustReach(bin);
        Path folder = dir.resolve(name);
        List<Node> nodes = new ArrayList<>();
        nodes.add(new Node(name, folder.resolve("coordinator"), 1, -1, false, Loopback.ADDRESS, Loopback.freePort()));
        int count = options.engine() == Engine.POSTGRESQL ? 0 : segments * (options.mirrors() ? 2 : 1);
        for (int i = 0; i < count; i++) {
            int content = i % segments;
            boolean mirror = i >= segments;
            String node = (mirror ? "mirror" : "seg") + content;
            // As in a real cluster, a mirror lives on the next segment's host.
            int host = options.hostPerSegment()
                    ? 1 + (mirror ? content + 1 : content) % (options.hosts() > 0 ? options.hosts() : segments)
                    : 0;
            nodes.add(new Node(
                    name + "-" + node,
                    folder.resolve(node),
                    i + 2,
                    content,
                    mirror,
                    Loopback.address(host),
                    Loopback.freePort()));
        }
        return new ClusterPlan(options.engine(), bin, majorVersion(bin), folder, database, nodes, options.hosts() > 0);
    }

    Node coordinator() {
        return nodes.get(0);
    }

    List<Node> segments() {
        return nodes.subList(1, nodes.size());
    }

    List<String> hosts() {
        return nodes.stream().map(Node::host).distinct().toList();
    }

    /** Empty for a host that uses the site's own folder. */
    Optional<Mount> spoolOf(String host) {
        return ownSpools && !host.equals(Loopback.ADDRESS)
                ? Optional.of(new Mount(folder.resolve("spool-" + host), new Endpoint(this).spool()))
                : Optional.empty();
    }

    void makeFolders() {
        Folders.create(folder);
        Folders.create(new Endpoint(this).spool());
        hosts().forEach(host -> spoolOf(host).ifPresent(own -> Folders.create(own.folder())));
    }

    Superuser superuser() {
        return new Superuser(requireNonNull(folder.getParent()));
    }

    boolean isGreenplum6() {
        return engine == Engine.GREENPLUM && major == 9;
    }

    String program(String name) {
        return bin.resolve(name).toString();
    }

    Launch launch(Node node) {
        List<String> command =
                new ArrayList<>(List.of(program("postgres"), "-D", node.data().toString()));
        if (isGreenplum6() && node.isCoordinator()) {
            command.add("-E");
        } else if (engine == Engine.GREENPLUM && !isGreenplum6()) {
            command.addAll(List.of("-c", "gp_role=" + (node.isCoordinator() ? "dispatch" : "execute")));
        }
        // Greenplum's nodes log in to each other, for fault probes and mirroring, with libpq's defaults.
        Map<String, String> environment = Map.of(
                "PGUSER", Superuser.NAME,
                "PGPASSFILE", superuser().pgpass().toString(),
                "PGHOST", NodeSettings.SOCKET_FOLDER);
        List<String> probe = List.of(
                program("pg_isready"),
                "-h",
                Loopback.ADDRESS,
                "-p",
                Integer.toString(node.port()),
                "-U",
                Superuser.NAME);
        return new Launch(
                node.name(),
                Launch.Kind.DATABASE,
                node.folder(),
                node.port(),
                command,
                environment,
                probe,
                spoolOf(node.host()).orElse(null));
    }

    private static int majorVersion(Path bin) {
        String version = Tools.run(List.of(bin.resolve("postgres").toString(), "--version"));
        Matcher major = VERSION.matcher(version);
        if (!major.find()) {
            throw Problem.USAGE.error("cannot tell the version of " + bin + "/postgres from: " + version);
        }
        return Integer.parseInt(major.group(1));
    }
}
