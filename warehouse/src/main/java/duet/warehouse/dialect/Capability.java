package duet.warehouse.dialect;

/** What makes Duet take other steps on one server than on another. Where only the SQL differs, there is a {@link Phrase}. */
public enum Capability {
    /** Rows are stored on segments, behind a coordinator. */
    SEGMENTS(Servers.GREENPLUM),
    /** Some tables are files that only grow, until VACUUM compacts them. */
    APPEND_OPTIMIZED_TABLES(Servers.GREENPLUM),
    /** The ctid of such a table's row tells its file and its number there. */
    NUMBERED_ROWS(Servers.GREENPLUM_6),
    /** Such a table's files have the one format that Duet knows. */
    KNOWN_FILES(Servers.USUAL_GREENPLUM_6),
    /** pg_dumpall can print resource queues and groups. */
    RESOURCE_QUEUES(Servers.GREENPLUM),
    /** Partitions are made and dropped only through their root, and cannot be altered alone. */
    CLASSIC_PARTITIONS(Servers.GREENPLUM_6),
    /** A letter in pg_class says that a table is append-optimized or external. */
    CLASSIC_STORAGE(Servers.GREENPLUM_6),
    /** A materialized view's query is planned even for no data, which runs its functions. */
    PLANS_EMPTY_MATERIALIZED_VIEWS(Servers.GREENPLUM_6),
    /** Rows are tested against foreign keys. */
    ENFORCED_FOREIGN_KEYS(Servers.POSTGRESQL),
    /** Users can store large objects. */
    LARGE_OBJECTS(Servers.POSTGRESQL),
    /** Tables can be published for logical replication. */
    PUBLICATIONS(Servers.POSTGRESQL),
    /** Tables can have policies. */
    ROW_SECURITY(Servers.SINCE_12),
    /** There is CREATE STATISTICS. */
    EXTENDED_STATISTICS(Servers.SINCE_12),
    /** Columns can be generated, or be identities. */
    GENERATED_COLUMNS(Servers.SINCE_12),
    /** Generic plans can be forced. */
    GENERIC_PLANS(Servers.SINCE_12),
    /** A column can be widened under its indexes. */
    RETYPES_INDEXED_COLUMNS(Servers.SINCE_12),
    /** Default privileges can open a new schema. */
    DEFAULT_SCHEMA_PRIVILEGES(Servers.SINCE_12);

    final Servers servers;

    Capability(Servers servers) {
        this.servers = servers;
    }
}
