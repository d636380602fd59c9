package duet.transport.host;

/**
 * A site's spool. The path is the same on each of its hosts.
 *
 * @param quota the most bytes of chunks that one host holds
 * @param minFree the bytes that Duet leaves free on the spool's file system
 */
public record SpoolSettings(String path, long quota, long minFree) {
    public String pipes() {
        return path + "/pipes";
    }
}
