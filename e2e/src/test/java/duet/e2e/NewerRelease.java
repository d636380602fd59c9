package duet.e2e;

import com.google.common.base.Strings;
import java.nio.file.Path;
import java.util.Optional;

/** A later PostgreSQL than the one that the tests run on, if the environment names one. */
final class NewerRelease {
    static final String VARIABLE = "NEWER_PGHOME";

    private NewerRelease() {}

    static Optional<Path> bin() {
        return Optional.ofNullable(Strings.emptyToNull(System.getenv(VARIABLE))).map(home -> Path.of(home, "bin"));
    }
}
