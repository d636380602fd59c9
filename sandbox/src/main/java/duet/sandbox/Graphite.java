package duet.sandbox;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A graphite-carbon, and a graphite-web that reads from it. */
public final class Graphite implements AutoCloseable {
    private final Path folder;
    private final ServerProcess carbon;
    private final ServerProcess web;

    private Graphite(Path folder, Path storageRules) {
        this.folder = folder;
        for (String file : List.of("storage-schemas.conf", "storage-aggregation.conf")) {
            Folders.append(folder.resolve(file), Folders.read(storageRules.resolve(file)));
        }
        int cachePort = Loopback.freePort();
        carbon = new ServerProcess(carbon(folder, cachePort));
        web = new ServerProcess(web(Folders.create(folder.resolve("web")), cachePort));
    }

    /** Starts both in a new or empty folder, with the storage schemas and aggregation that lie in another. */
    public static Graphite start(Path dir, Path storageRules) {
        Graphite graphite = new Graphite(Folders.create(Folders.claim(dir).resolve("carbon")), storageRules);
        try {
            Waiting.forAll(List.of(graphite.carbon, graphite.web), ServerProcess::start);
        } catch (RuntimeException e) {
            graphite.close();
            throw e;
        }
        return graphite;
    }

    /** It takes the plain-text protocol. */
    public ServerProcess carbon() {
        return carbon;
    }

    public String webUrl() {
        return "http://" + Loopback.ADDRESS + ":" + web.port();
    }

    /** The folder in which the metric a.b becomes the file a/b.wsp. */
    public Path whisper() {
        return folder.resolve("whisper");
    }

    @Override
    public void close() {
        Waiting.forAll(List.of(carbon, web), ServerProcess::discard);
    }

    private static Launch carbon(Path folder, int cachePort) {
        int port = Loopback.freePort();
        Path config = Folders.append(folder.resolve("carbon.conf"), """
                [cache]
                STORAGE_DIR = .
                LOCAL_DATA_DIR = whisper
                LINE_RECEIVER_INTERFACE = %1$s
                LINE_RECEIVER_PORT = %2$d
                PICKLE_RECEIVER_PORT = 0
                CACHE_QUERY_INTERFACE = %1$s
                CACHE_QUERY_PORT = %3$d
                MAX_CREATES_PER_MINUTE = inf
                MAX_UPDATES_PER_SECOND = inf
                CARBON_METRIC_INTERVAL = 0
                ENABLE_TAGS = False
                """.formatted(Loopback.ADDRESS, port, cachePort));
        return Launch.service(
                "carbon",
                folder,
                port,
                Tools.find("carbon-cache", "graphite-carbon"),
                "--config=" + config,
                "--nodaemon",
                "start");
    }

    private static Launch web(Path folder, int cachePort) {
        int port = Loopback.freePort();
        Folders.append(
                folder.resolve("sandbox_settings.py"), """
                import os
                SECRET_KEY = '%s'
                TIME_ZONE = 'UTC'
                STORAGE_DIR = LOG_DIR = '.'
                STANDARD_DIRS = [os.path.abspath('../whisper')]
                CARBONLINK_HOSTS = ['%s:%d']
                """.formatted(UUID.randomUUID(), Loopback.ADDRESS, cachePort));
        return new Launch(
                "graphite-web",
                Launch.Kind.SERVICE,
                folder,
                port,
                List.of(
                        Tools.find("graphite-manage", "graphite-web"),
                        "runserver",
                        "--noreload",
                        Loopback.ADDRESS + ":" + port),
                Map.of("PYTHONPATH", folder.toString(), "GRAPHITE_SETTINGS_MODULE", "sandbox_settings"),
                List.of(),
                null);
    }
}
