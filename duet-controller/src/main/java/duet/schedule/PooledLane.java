package duet.schedule;

/** The tasks of one lane that belong to one pool of threads. */
public record PooledLane(Lane lane, String pool) {
    public boolean sharesThreadsWith(PooledLane other) {
        return lane.stage() == other.lane.stage() && pool.equals(other.pool);
    }
}
