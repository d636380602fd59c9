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
    /** There are resource queues and groups, and roles have Greenplum's further attributes. */
    RESOURCE_QUEUES(Servers.GREENPLUM),
    /** Partitions are made and dropped only through their root, and cannot be altered alone. */
    CLASSIC_PARTITIONS(Servers.GREENPLUM_6),
    /** A letter in pg_class says that a table is append-optimized or external. */
    CLASSIC_STORAGE(Servers.GREENPLUM_6),
    /** A materialized view's query is planned even for no data, which runs its functions. */
    PLANS_EMPTY_MATERIALIZED_VIEWS(Servers.GREENPLUM_6),
    /** Rows are tested against foreign keys. */
    ENFORCED_FOREIGN_KEYS(Servers.POSTGRESQL),
    /** COPY is faster in its binary format than as text. */
    FAST_BINARY_COPY(Servers.POSTGRESQL),
    /** Queries use several processes if their functions allow it, and sessions can share a snapshot. */
    PARALLEL_READS(Servers.POSTGRESQL),
    /** A condition on ctid reads only those pages. */
    PAGE_RANGES(Servers.SINCE_14),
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
    DEFAULT_SCHEMA_PRIVILEGES(Servers.SINCE_12),
    /** The catalog remembers the privileges that built-in functions came with. */
    INITIAL_PRIVILEGES(Servers.SINCE_12),
    /** Collations have providers and versions. */
    COLLATION_VERSIONS(Servers.SINCE_12),
    /** So has a database's own. */
    DATABASE_COLLATION_VERSION(Servers.SINCE_15),
    /** A membership has a grantor, and says whether its rights are inherited and whether its role can be set. */
    MEMBERSHIP_OPTIONS(Servers.SINCE_16),
    /** VACUUM and its kin take a privilege, even of a table's owner. */
    MAINTAIN_PRIVILEGE(Servers.SINCE_17),
    /** A partitioned table has no access method, unless it is given one for its future partitions. */
    OPTIONAL_PARTITION_METHOD(Servers.SINCE_17),
    /** A NOT NULL is a constraint: it has a name, is inherited as a check is, and may be NOT VALID or NO INHERIT. */
    NOT_NULL_CONSTRAINTS(Servers.SINCE_18);

    final Servers servers;

    Capability(Servers servers) {
        this.servers = servers;
    }
}
