package duet.transport.ssh;

/** One SSH login: a jump host, or the host at the end of a route. */
public record Hop(String host, int port, String user) {
    @Override
    public String toString() {
        return user + "@" + host + ":" + port;
    }
}
