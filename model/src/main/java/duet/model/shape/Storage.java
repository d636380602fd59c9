package duet.model.shape;

/** How a table keeps its rows, which decides how they are replaced. */
public enum Storage {
    HEAP,
    APPEND_OPTIMIZED,
    MATERIALIZED_VIEW
}
