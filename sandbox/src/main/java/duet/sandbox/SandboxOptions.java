package duet.sandbox;

import duet.model.Problem;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a sandbox is made of. PostgreSQL ignores all that concerns segments.
 *
 * @param hostPerSegment whether each segment is registered under a loopback address of its own
 * @param thirdSite whether there is a second standby, named third and as wide as reserve
 * @param reserveBin the programs of another release, which the site reserve then runs
 * @param hosts if not 0, so many hosts share each site's segments, and each has an sshd and a spool that no other can see
 */
public record SandboxOptions(
        Engine engine,
        int mainSegments,
        int reserveSegments,
        boolean hostPerSegment,
        boolean mirrors,
        boolean thirdSite,
        @Nullable Path reserveBin,
        int hosts) {
    private static final int MOST_SEGMENTS = 32;

    public SandboxOptions {
        for (int segments : List.of(mainSegments, reserveSegments)) {
            if (segments < 1 || segments > MOST_SEGMENTS) {
                throw Problem.USAGE.error(
                        "A sandbox site has 1 to " + MOST_SEGMENTS + " segments, not " + segments + ".");
            }
        }
    }

    public static SandboxOptions of(Engine engine) {
        return new SandboxOptions(engine, 2, 2, false, false, false, null, 0);
    }

    public SandboxOptions withSegments(int main, int reserve) {
        return new SandboxOptions(engine, main, reserve, hostPerSegment, mirrors, thirdSite, reserveBin, hosts);
    }

    public SandboxOptions withHostPerSegment() {
        return new SandboxOptions(engine, mainSegments, reserveSegments, true, mirrors, thirdSite, reserveBin, hosts);
    }

    public SandboxOptions withMirrors() {
        return new SandboxOptions(
                engine, mainSegments, reserveSegments, hostPerSegment, true, thirdSite, reserveBin, hosts);
    }

    public SandboxOptions withThirdSite() {
        return new SandboxOptions(
                engine, mainSegments, reserveSegments, hostPerSegment, mirrors, true, reserveBin, hosts);
    }

    public SandboxOptions withReserveBin(Path bin) {
        return new SandboxOptions(
                engine, mainSegments, reserveSegments, hostPerSegment, mirrors, thirdSite, bin, hosts);
    }

    public SandboxOptions withHosts(int count) {
        if (count < 1 || count > Math.min(mainSegments, reserveSegments)) {
            throw Problem.USAGE.error("A sandbox needs a segment for each of its " + count + " hosts.");
        }
        return new SandboxOptions(engine, mainSegments, reserveSegments, true, mirrors, thirdSite, reserveBin, count);
    }
}
