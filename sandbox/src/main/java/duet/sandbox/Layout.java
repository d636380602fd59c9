package duet.sandbox;

import duet.model.Json;
import duet.model.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Everything that a sandbox consists of. It is saved before any server starts, so that all can be found again. */
record Layout(Path dir, Site main, Site reserve, @Nullable Site third, ClusterPlan state) {
    static final String WAREHOUSE = "warehouse";

    private static final String FILE = "sandbox.json";

    record Site(String name, ClusterPlan cluster, Sshd sshd, Sshd jump) {
        static Site of(Path dir, String name, SandboxOptions options, int segments) {
            ClusterPlan cluster = ClusterPlan.of(dir, name, WAREHOUSE, options, segments);
            return new Site(
                    name,
                    cluster,
                    Sshd.of(
                            dir,
                            "sshd-" + name,
                            cluster.hosts().stream()
                                    .filter(host -> cluster.spoolOf(host).isEmpty())
                                    .toList()),
                    Sshd.of(dir, "jump-" + name, List.of(Loopback.ADDRESS)));
        }
    }

    static Layout plan(Path dir, SandboxOptions options) {
        return new Layout(
                dir,
                Site.of(dir, "main", options, options.mainSegments()),
                Site.of(dir, "reserve", options, options.reserveSegments()),
                options.thirdSite() ? Site.of(dir, "third", options, options.reserveSegments()) : null,
                ClusterPlan.of(dir, "state", "duet", SandboxOptions.of(Engine.POSTGRESQL), 0));
    }

    static Layout load(Path dir) {
        if (!Files.isRegularFile(dir.resolve(FILE))) {
            throw Problem.USAGE.error(dir + " is not a sandbox: it has no " + FILE + ".");
        }
        Layout layout = Json.read(Folders.read(dir.resolve(FILE)), Layout.class);
        try {
            // A copy of the folder describes the servers of the original.
            if (layout.dir() != null && Files.exists(layout.dir()) && Files.isSameFile(dir, layout.dir())) {
                return layout;
            }
        } catch (IOException e) {
            throw Problem.USAGE.error("cannot read " + dir + ": " + e, e);
        }
        throw Problem.USAGE.error(dir + " is not a sandbox: its " + FILE + " was not written for this folder.");
    }

    void save() {
        Folders.append(dir.resolve(FILE), Json.write(this));
    }

    List<Site> sites() {
        return third == null ? List.of(main, reserve) : List.of(main, reserve, third);
    }

    List<ClusterPlan> clusters() {
        return Stream.concat(sites().stream().map(Site::cluster), Stream.of(state))
                .toList();
    }

    List<Sshd> sshds() {
        return sites().stream()
                .flatMap(site -> Stream.concat(
                        Stream.of(site.sshd(), site.jump()),
                        site.cluster().hosts().stream()
                                .flatMap(host ->
                                        site
                                                .cluster()
                                                .spoolOf(host)
                                                .map(own -> site.sshd().on(host, own))
                                                .stream())))
                .toList();
    }

    Path clientKey() {
        return dir.resolve("ssh/client_key");
    }

    Path knownHosts() {
        return dir.resolve("ssh/known_hosts");
    }

    Path archive() {
        return dir.resolve("archive");
    }

    Path configFile() {
        return dir.resolve("duet.yaml");
    }
}
