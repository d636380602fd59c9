package duet.warehouse;

/** The families of catalog and DDL that Duet speaks. Forks use the dialect of the release they descend from. */
public enum Dialect {
    POSTGRESQL,
    GREENPLUM_6,
    GREENPLUM_7,
    CLOUDBERRY;

    public boolean hasSegments() {
        return this != POSTGRESQL;
    }
}
