package duet.e2e;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** MIT's Kerberos server, with a realm of its own on loopback. */
final class Kdc implements AutoCloseable {
    static final String REALM = "DUET.TEST";

    private final Path dir;
    private final Process server;

    Kdc(Path dir) throws IOException {
        this.dir = dir;
        InetAddress loopback = InetAddress.getByName("127.0.0.1");
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, loopback)) {
            port = free.getLocalPort();
        }
        Files.writeString(settings(), """
                [libdefaults]
                default_realm = %1$s
                dns_lookup_kdc = false
                dns_lookup_realm = false
                dns_canonicalize_hostname = false
                udp_preference_limit = 1
                [realms]
                %1$s = {
                  kdc = 127.0.0.1:%2$d
                  kdc_listen = 127.0.0.1:%2$d
                  kdc_tcp_listen = 127.0.0.1:%2$d
                  database_name = %3$s/principals
                  key_stash_file = %3$s/stash
                }
                [logging]
                default = FILE:%3$s/kdc.log
                """.formatted(REALM, port, dir));
        Cli.run(command("kdb5_util", "create", "-s", "-P", "master")).ok();
        server = command("krb5kdc", "-n").start();
        await().atMost(Installation.PATIENCE)
                .ignoreExceptions()
                .untilAsserted(() -> new Socket(loopback, port).close());
    }

    Path settings() {
        return dir.resolve("krb5.conf");
    }

    /** Adds principals, and gives one keytab for them. */
    Path add(Duration ticketLife, String... names) {
        for (String name : names) {
            admin("addprinc", "-randkey", "+requires_preauth", "-maxlife", ticketLife.toSeconds() + "s", name);
        }
        return newKeys(names);
    }

    /** Puts every earlier keytab of these principals out of date. */
    Path newKeys(String... names) {
        Path keytab =
                Unchecked.get(() -> Files.createTempDirectory(dir, "keys")).resolve("keytab");
        for (String name : names) {
            admin("ktadd", "-k", keytab.toString(), name);
        }
        return keytab;
    }

    @Override
    public void close() {
        server.destroyForcibly().onExit().join();
    }

    private void admin(String... request) {
        Cli.run(command("kadmin.local", request)).ok();
    }

    private ProcessBuilder command(String program, String... arguments) {
        ProcessBuilder builder = new ProcessBuilder("/usr/sbin/" + program);
        builder.command().addAll(List.of(arguments));
        builder.environment().put("KRB5_CONFIG", settings().toString());
        builder.environment().put("KRB5_KDC_PROFILE", settings().toString());
        return builder;
    }
}
