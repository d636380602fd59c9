package duet.model.shape;

/** Which segments hold a row. PostgreSQL has no segments, so its tables are LOCAL. */
public enum Placement {
    LOCAL,
    HASH,
    RANDOM,
    REPLICATED
}
