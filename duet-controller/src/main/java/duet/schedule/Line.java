package duet.schedule;

/** The tasks of one lane that belong to one pool of threads. */
public record Line(Lane lane, String pool) {
    public boolean sharesThreadsWith(Line other) {
        return lane.stage() == other.lane.stage() && pool.equals(other.pool);
    }
}
