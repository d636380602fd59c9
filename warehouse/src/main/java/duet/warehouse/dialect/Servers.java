package duet.warehouse.dialect;

/** The servers that share a trait. A version is that of the PostgreSQL inside. */
enum Servers {
    POSTGRESQL,
    GREENPLUM,
    GREENPLUM_6,
    /** Those on a 64-bit, little-endian processor. */
    USUAL_GREENPLUM_6,
    SINCE_12,
    SINCE_13,
    SINCE_14,
    SINCE_15,
    SINCE_17
}
