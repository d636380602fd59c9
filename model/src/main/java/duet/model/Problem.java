package duet.model;

import org.jspecify.annotations.Nullable;

/** The kinds of failure, told apart by what should happen next. */
public enum Problem {
    /** The command line or the configuration is wrong. */
    USAGE,
    /** A host, link, database or store is away or full. Work waits for it and uses up no attempts. */
    UNAVAILABLE,
    /** Somebody holds a lock. Tried again soon, using up no attempts. */
    BUSY,
    /** The table is empty because ETL is rebuilding it. Waited for like a lock, but only for a set time. */
    REBUILDING,
    /** A chunk is missing or does not match its checksum. It is sent or dumped again. */
    DAMAGED,
    /** A destination lacks the earlier rows that a version builds on. The tables are dumped again in full. */
    INCOMPLETE,
    /** A site cannot load a part from its files. The tables are dumped again, as rows. */
    WANTS_ROWS,
    /** A spool has reached its quota or its free-space floor. */
    SPOOL_FULL,
    /** The standby lacks a role, type, function or the like, or has an outdated one, which a schema sync may cure. */
    MISSING_PREREQUISITE,
    /** A version shrank by more than its policy allows, and waits for an operator. */
    HELD,
    /** A process died under the work, which may be the cause. Tried again alone, a limited number of times. */
    CRASHED,
    /** Trying again cannot help. */
    REFUSED,
    /** Anything else. Tried again with back-off, a limited number of times. */
    FAILED;

    public DuetException error(String message) {
        return error(message, null);
    }

    public DuetException error(String message, @Nullable Throwable cause) {
        return new DuetException(this, null, message, cause);
    }

    public DuetException error(TableName table, String message) {
        return error(message).about(table);
    }
}
