package duet.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Installs Duet outside the checkout in each of three ways, and runs its demo. */
class PackagesIT {
    private static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();

    @TempDir
    Path dir;

    @Test
    void theTarballRunsItsDemo() throws Exception {
        assertDemo(sh("""
                tar -xzf "$CHECKOUT/packaging/target/duet-$VERSION.tar.gz"
                mv "duet-$VERSION" 'a folder'
                ln -s 'a folder/bin/duet' duet
                ./duet demo"""));
    }

    @Test
    void theDebianPackageRunsItsDemoAndHasAUnitAManPageAndCompletion() throws Exception {
        String output = sh("""
                dpkg-deb --extract "$CHECKOUT/packaging/target/duet_${VERSION}_all.deb" .
                ".$(sed -n 's/^ExecStart=//p' lib/systemd/system/duet.service | cut -d' ' -f1)" demo
                cat usr/share/man/man1/duet.1
                bash -c 'shopt -s progcomp; . usr/share/bash-completion/completions/duet
                  COMP_LINE="duet switch" COMP_WORDS=(duet switch) COMP_CWORD=1
                  _complete_duet
                  echo "completes to ${COMPREPLY[*]}"'""");
        assertDemo(output);
        assertThat(output).contains(".SH DUET ARCHIVE RESTORE", "duet rejoin main", "completes to switchover");
    }

    @Test
    void aCloneBuildsItselfAndRunsItsDemo() throws Exception {
        assertDemo(sh("""
                git init -q --bare -b main origin.git
                origin() { git --git-dir=origin.git --work-tree="$CHECKOUT" -c user.name=test -c user.email=test@example.com "$@"; }
                origin add -A
                origin commit -qm 'The work tree'
                git clone -q "file://$PWD/origin.git" clone
                clone/bin/duet demo"""));
    }

    private static void assertDemo(String output) {
        assertThat(output)
                .contains(
                        "mart.sales",
                        "restore to reserve",
                        "3 of 3 tables the same",
                        "Site reserve is the primary of epoch 2",
                        "Cleaning up");
    }

    private String sh(String script) throws Exception {
        ProcessBuilder shell = new ProcessBuilder("timeout", "600", "sh", "-ec", script)
                .directory(dir.toFile())
                .redirectErrorStream(true);
        shell.environment().put("CHECKOUT", CHECKOUT.toString());
        shell.environment().put("VERSION", System.getProperty("duet.version"));
        Process process = shell.start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
