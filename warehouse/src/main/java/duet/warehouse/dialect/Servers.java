package duet.warehouse.dialect;

/** The servers that share a trait. A version is that of the PostgreSQL inside. */
enum Servers {
    POSTGRESQL,
    GREENPLUM,
    GREENPLUM_6,
    /** Those on a 64-bit, little-endian processor. */
    USUAL_GREENPLUM_6,
    GREENPLUM_7,
    CLOUDBERRY,
    GREENPLUM_SINCE_7,
    SINCE_12,
    SINCE_13,
    SINCE_14,
    SINCE_15,
    SINCE_16,
    SINCE_17,
    SINCE_18
}
