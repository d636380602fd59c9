package duet.sandbox;

import java.nio.file.Path;

/** A graphite-carbon that keeps one point a second for an hour. */
public final class Carbon implements AutoCloseable {
    private final Path folder;
    private final ServerProcess server;

    private Carbon(Path folder, ServerProcess server) {
        this.folder = folder;
        this.server = server;
    }

    /** Starts it in a new or empty folder. */
    public static Carbon start(Path dir) {
        String program = Programs.find("carbon-cache", "graphite-carbon");
        Path folder = Folders.create(Folders.claim(dir).resolve("carbon"));
        int port = Loopback.freePort();
        Folders.append(folder.resolve("storage-schemas.conf"), """
                [everything]
                pattern = .*
                retentions = 1s:1h
                """);
        Path config = Folders.append(
                folder.resolve("carbon.conf"), """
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
                """.formatted(Loopback.ADDRESS, port, Loopback.freePort()));
        ServerProcess server = new ServerProcess(
                Launch.service("carbon", folder, port, program, "--config=" + config, "--nodaemon", "start"));
        try {
            server.start();
        } catch (RuntimeException e) {
            server.kill();
            throw e;
        }
        return new Carbon(folder, server);
    }

    /** Where it takes Graphite's plain-text protocol. */
    public int port() {
        return server.port();
    }

    /** The folder in which the metric a.b becomes the file a/b.wsp. */
    public Path whisper() {
        return folder.resolve("whisper");
    }

    /** For freezing it, or starting it again on the same port. */
    public ServerProcess server() {
        return server;
    }

    public void stop() {
        server.stop();
    }

    @Override
    public void close() {
        stop();
    }
}
