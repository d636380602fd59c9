package duet.sandbox;

import com.google.common.base.Strings;
import duet.model.Problem;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** The database software that a site runs. */
public enum Engine {
    POSTGRESQL("PostgreSQL is not installed. Install the Debian package postgresql, or set PGHOME to its folder."),
    GREENPLUM("Greenplum is not installed. Set GPHOME to its folder, or install it in /usr/local/greenplum-db.");

    private final String whenMissing;

    Engine(String whenMissing) {
        this.whenMissing = whenMissing;
    }

    public boolean installed() {
        return findBin().isPresent();
    }

    /** The folder of postgres, psql and pg_dump. */
    public Path bin() {
        return findBin().orElseThrow(() -> Problem.USAGE.error(whenMissing));
    }

    private Optional<Path> findBin() {
        return homes().map(home -> home.resolve("bin").toAbsolutePath())
                .filter(bin -> Files.isExecutable(bin.resolve("initdb")))
                .findFirst();
    }

    private Stream<Path> homes() {
        if (this == GREENPLUM) {
            String home = Strings.nullToEmpty(System.getenv("GPHOME"));
            return Stream.of(Path.of(home.isEmpty() ? "/usr/local/greenplum-db" : home));
        }
        String chosen = Strings.nullToEmpty(System.getenv("PGHOME"));
        if (!chosen.isEmpty()) {
            return Stream.of(Path.of(chosen));
        }
        // Debian's layout and then Red Hat's, each with its newest version first.
        return Stream.of(
                        newestFirst("/usr/lib/postgresql", ""),
                        newestFirst("/usr", "pgsql-"),
                        Stream.of(Path.of("/usr")))
                .flatMap(homes -> homes);
    }

    private static Stream<Path> newestFirst(String parent, String prefix) {
        File[] versions = new File(parent).listFiles((folder, name) -> name.matches(prefix + "\\d\\d"));
        return Stream.ofNullable(versions)
                .flatMap(Arrays::stream)
                .map(File::toPath)
                .sorted(Comparator.reverseOrder());
    }
}
