package duet.e2e;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** A java for agents that starts in under half the processor time, since starting them is a third of the tests' work. */
final class QuickAgents {
    // An archive of classes holds only for one path of the jar, so all sandboxes run one copy of what they were sent.
    private static final String SCRIPT = """
            #!/bin/sh
            for sent; do :; done
            jar=/tmp/duet-test-agents-$(id -u)/$(cksum <"$sent" | tr -d " ").jar
            mkdir -p "${jar%%/*}" && test -O "${jar%%/*}" || exit 1
            if [ -f "$jar" ]; then
              classes=-XX:SharedArchiveFile=$jar.jsa
            else
              find "${jar%%/*}" -type f -mtime +0 -delete
              cp "$sent" "$jar.$$" && ln "$jar.$$" "$jar" 2>/dev/null && classes=-XX:ArchiveClassesAtExit=$jar.jsa
              rm "$jar.$$"
            fi
            for word; do
              shift
              [ "$word" = "$sent" ] || set -- "$@" "$word"
            done
            exec '%s' -XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote $classes "$@" "$jar" "$sent"
            """;

    private QuickAgents() {}

    /** The configuration with that java, unless this is a benchmark or a soak. */
    static String in(String config, Path dir) {
        if (!Boolean.getBoolean("duet.quickAgents")) {
            return config;
        }
        Path script = dir.resolve("quick-java");
        Unchecked.run(() -> Files.setPosixFilePermissions(
                Files.writeString(script, SCRIPT.formatted(Path.of(System.getProperty("java.home"), "bin", "java"))),
                PosixFilePermissions.fromString("rwxr-xr-x")));
        return config.replaceAll("(?m)^( +java: ).*", "$1" + script);
    }
}
