package duet.sandbox;

import duet.model.Problem;
import java.util.List;

/**
 * What a sandbox is made of. PostgreSQL ignores all that concerns segments.
 *
 * @param hostPerSegment whether each segment is registered under a loopback address of its own
 * @param thirdSite whether there is a second standby, named third and as wide as reserve
 */
public record SandboxOptions(
        Engine engine,
        int mainSegments,
        int reserveSegments,
        boolean hostPerSegment,
        boolean mirrors,
        boolean thirdSite) {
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
        return new SandboxOptions(engine, 2, 2, false, false, false);
    }

    public SandboxOptions withSegments(int main, int reserve) {
        return new SandboxOptions(engine, main, reserve, hostPerSegment, mirrors, thirdSite);
    }

    public SandboxOptions withHostPerSegment() {
        return new SandboxOptions(engine, mainSegments, reserveSegments, true, mirrors, thirdSite);
    }

    public SandboxOptions withMirrors() {
        return new SandboxOptions(engine, mainSegments, reserveSegments, hostPerSegment, true, thirdSite);
    }

    public SandboxOptions withThirdSite() {
        return new SandboxOptions(engine, mainSegments, reserveSegments, hostPerSegment, mirrors, true);
    }
}
