package duet.e2e;

import static java.util.stream.Collectors.joining;

import duet.sandbox.Sandbox;
import java.nio.file.Files;
import java.util.List;

/** Puts a {@link Wire} in front of each database, and between the two jump hosts. */
final class Wiring implements AutoCloseable {
    final Wire toMain;
    final Wire toReserve;
    final Wire link;
    private final Sandbox sandbox;

    Wiring(Sandbox sandbox) {
        this.sandbox = sandbox;
        toMain = new Wire(sandbox.main().port());
        toReserve = new Wire(sandbox.reserve().port());
        link = new Wire(jumpPort());
        Unchecked.run(() -> {
            String hosts = Files.readString(sandbox.knownHosts());
            Files.writeString(
                    sandbox.knownHosts(),
                    hosts + "\n"
                            + hosts.lines()
                                    .filter(line -> line.contains("]:" + jumpPort() + " "))
                                    .map(line -> line.replace("]:" + jumpPort(), "]:" + link.port()) + "\n")
                                    .collect(joining()));
        });
    }

    String reroute(String config) {
        return config.replaceAll("port: " + sandbox.main().port() + "\\b", "port: " + toMain.port())
                .replaceAll("port: " + sandbox.reserve().port() + "\\b", "port: " + toReserve.port())
                .replaceAll("port: " + jumpPort() + "\\b", "port: " + link.port());
    }

    /** The transport stage first asks the standby's ledger about the table. The statement is prepared, so only the name is sent. */
    Wire.Pause pauseBeforeTransport(String table) {
        return toReserve.pauseBefore(table);
    }

    void mend() {
        List.of(toMain, toReserve, link).forEach(Wire::mend);
    }

    @Override
    public void close() {
        List.of(toMain, toReserve, link).forEach(Wire::close);
    }

    private int jumpPort() {
        return sandbox.server("jump-reserve").port();
    }
}
