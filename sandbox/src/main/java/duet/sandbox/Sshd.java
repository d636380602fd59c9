package duet.sandbox;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One OpenSSH server. It runs as the servers' user, and so can let nobody else in. */
record Sshd(
        String name,
        Path folder,
        String program,
        List<String> addresses,
        int port,
        @Nullable Mount spool) {
    static Sshd of(Path dir, String name, List<String> addresses) {
        return new Sshd(
                name, dir.resolve(name), Tools.find("sshd", "openssh-server"), addresses, Loopback.freePort(), null);
    }

    /** That of another host of the same site. */
    Sshd on(String host, Mount own) {
        return new Sshd(name + "-" + host, folder.resolveSibling(name + "-" + host), program, List.of(host), port, own);
    }

    /** Writes a new key pair, and returns the public half. */
    static String generateKey(Path file) {
        Tools.run(List.of(
                Tools.find("ssh-keygen", "openssh-client"),
                "-q",
                "-t",
                "ed25519",
                "-N",
                "",
                "-C",
                "duet-sandbox",
                "-f",
                file.toString()));
        return Folders.read(Path.of(file + ".pub"));
    }

    Launch launch() {
        return Launch.service(name, folder, port, program, "-D", "-e", "-f", config().toString())
                .with(spool);
    }

    /** Writes the server's files, and returns its lines for known_hosts. */
    String install(String clientKey) {
        Path hostKey = Folders.create(folder).resolve("host_key");
        String publicKey = generateKey(hostKey);
        Path authorized = Folders.append(folder.resolve("authorized_keys"), clientKey);
        addresses.forEach(address -> Folders.append(config(), "ListenAddress " + address + ":" + port + "\n"));
        // StrictModes would refuse any key that lies under /tmp.
        Folders.append(config(), """
                HostKey %s
                AuthorizedKeysFile %s
                SetEnv %s
                AuthenticationMethods publickey
                StrictModes no
                UsePAM no
                PidFile none
                PermitUserRC no
                AllowTcpForwarding local
                Subsystem sftp internal-sftp
                """.formatted(
                        quote(hostKey.toString()),
                        quote(authorized.toString().replace("%", "%%")),
                        quote(ProcessFamily.MARK + "=" + folder)));
        return addresses.stream()
                .map(address -> "[" + address + "]:" + port + " " + publicKey)
                .collect(joining());
    }

    private Path config() {
        return folder.resolve("sshd_config");
    }

    private static String quote(String word) {
        return '"' + word.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
