package duet.model;

/** What the configuration's {@code format} allows. */
public enum Shipping {
    /** Whatever is fastest. */
    AUTO,
    /** Only what a restore by hand can read. */
    ROWS
}
