package duet.model;

/** What the configuration's {@code format} allows. */
public enum Shipping {
    /** Whatever is fastest. */
    AUTO,
    /** Only COPY text: no files, no binary rows, no deltas of heaps. */
    ROWS
}
