package duet.sandbox;

import java.nio.file.Path;

/**
 * One postmaster of a cluster.
 *
 * @param content the slice of the data that it holds, or -1 for a coordinator and for PostgreSQL
 * @param host the name under which Greenplum's catalog lists it
 */
record Node(String name, Path folder, int dbid, int content, boolean mirror, String host, int port) {
    boolean isCoordinator() {
        return content < 0;
    }

    Path data() {
        return folder.resolve("data");
    }
}
