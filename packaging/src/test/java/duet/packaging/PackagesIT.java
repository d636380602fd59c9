package duet.packaging;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Installs Duet outside the checkout in each of four ways, and runs its demo. */
class PackagesIT {
    private static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();

    private static final String VERSION = System.getProperty("duet.version");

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
                dpkg-deb --extract "$DEB" .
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
    void theRpmRunsItsDemoAndHasWhatTheDebianPackageHas() throws Exception {
        assertDemo(sh("""
                mkdir rpm deb
                rpm --dbpath "$PWD/db" --checksig "$RPM"
                rpm2archive - < "$RPM" | tar -C rpm -xpz
                dpkg-deb --extract "$DEB" deb
                mv deb/lib deb/usr/
                mv deb/usr/share/doc deb/usr/share/licenses
                mv deb/usr/share/licenses/duet/copyright deb/usr/share/licenses/duet/LICENSE
                diff -r rpm deb
                for kind in rpm deb; do find $kind ! -type d -printf '%P %m %l\\n' | sort > $kind.modes; done
                diff rpm.modes deb.modes
                "rpm$(sed -n 's/^ExecStart=//p' rpm/usr/lib/systemd/system/duet.service | cut -d' ' -f1)" demo"""));
    }

    @Test
    void theRpmWantsJava17OrLaterAndOwnsOnlyItsOwnFolders() throws Exception {
        assertThat(sh("""
                provide() {
                  printf 'Name: system\\nVersion: 1\\nRelease: 1\\nSummary: -\\nLicense: -\\nBuildArch: noarch\\n' > system.spec
                  printf 'Provides: /bin/sh coreutils shadow-utils %s\\n%%description\\n%%files\\n' "$1" >> system.spec
                  rpmbuild --quiet --dbpath "$PWD/db" -D "_topdir $PWD" -bb system.spec
                  rpm --dbpath "$PWD/db" --install --test --ignoresize RPMS/noarch/system-1-1.noarch.rpm "$RPM" && echo "$1 will do"
                }
                for java in 11 17 21; do provide jre-$java-headless || true; done
                rpm --dbpath "$PWD/db" -qp --qf '[%{FILEMODES:perms} %{FILEUSERNAME} %{FILENAMES}\\n]' "$RPM" | grep ^d"""))
                .contains("jre-17-headless will do", "jre-21-headless will do", "drwxr-xr-x root /usr/share/duet\n")
                .doesNotContain("jre-11-headless will do", " /usr\n", " /usr/bin\n", " /usr/share\n");
    }

    /** Runs a package's own scripts as its manager would, with programs that only say how they were called. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rpm --dbpath "$PWD/db" -qp --qf %{POSTIN} "$RPM" | 1             | useradd, install, install, systemctl daemon-reload, systemctl try-restart
            rpm --dbpath "$PWD/db" -qp --qf %{POSTIN} "$RPM" | 2             | useradd, install, install, systemctl daemon-reload, systemctl try-restart
            rpm --dbpath "$PWD/db" -qp --qf %{PREUN} "$RPM"  | 1             | ''
            rpm --dbpath "$PWD/db" -qp --qf %{PREUN} "$RPM"  | 0             | systemctl disable
            dpkg-deb --info "$DEB" postinst                  | configure     | useradd, install, install, systemctl daemon-reload, systemctl try-restart
            dpkg-deb --info "$DEB" postinst                  | abort-upgrade | ''
            dpkg-deb --info "$DEB" prerm                     | upgrade       | ''
            dpkg-deb --info "$DEB" prerm                     | remove        | systemctl disable
            """)
    void anUpgradeRestartsTheServiceAndOnlyARemovalStopsIt(String extract, String step, String calls) throws Exception {
        assertThat(sh(extract + " > packaged\nstep=" + step + "\n" + """
                grep -q systemctl packaged
                sed 's#-d /#-d ./#' packaged > script
                mkdir -p run/systemd/system
                PATH=/nowhere /bin/sh -c 'getent() { false; }; useradd() { echo useradd; }; install() { echo install; }
                  systemctl() { echo "systemctl $1"; }; . ./script' script "$step"
                """)
                        .lines()
                        .collect(joining(", ")))
                .isEqualTo(calls);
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
                        "6 of 6 tables the same",
                        "Site reserve is the primary of epoch 2",
                        "Cleaning up");
    }

    private String sh(String script) throws Exception {
        ProcessBuilder shell = new ProcessBuilder("timeout", "600", "sh", "-ec", script)
                .directory(dir.toFile())
                .redirectErrorStream(true);
        shell.environment().put("CHECKOUT", CHECKOUT.toString());
        shell.environment().put("VERSION", VERSION);
        shell.environment().put("DEB", CHECKOUT + "/packaging/target/duet_" + VERSION + "_all.deb");
        shell.environment().put("RPM", CHECKOUT + "/packaging/target/duet-" + VERSION + "-1.noarch.rpm");
        Process process = shell.start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
