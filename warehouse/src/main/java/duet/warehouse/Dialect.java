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

    /** A catalog as the nodes that store rows have it. */
    public String onStorageNodes(String catalog) {
        return hasSegments() ? "gp_dist_random('" + catalog + "')" : catalog;
    }
}
