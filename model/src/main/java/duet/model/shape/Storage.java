package duet.model.shape;

/** How a table keeps its rows, which decides how they are replaced. */
public enum Storage {
    HEAP,
    APPEND_OPTIMIZED,
    MATERIALIZED_VIEW,
    /** A range of PostgreSQL's large objects. */
    LARGE_OBJECTS;

    /** Whether COPY cannot reach its rows, so that they leave by a query and arrive by way of a temporary table. */
    public boolean isStaged() {
        return this == MATERIALIZED_VIEW || this == LARGE_OBJECTS;
    }
}
