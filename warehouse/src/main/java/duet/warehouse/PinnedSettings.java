package duet.warehouse;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;

/** The settings that decide what COPY writes and reads and how definitions print, whatever a database's defaults. */
final class PinnedSettings {
    private static final List<String> EVERYWHERE = List.of(
            "search_path = pg_catalog, pg_temp",
            "DateStyle = 'ISO, YMD'",
            "IntervalStyle = postgres",
            "TimeZone = 'UTC'",
            "extra_float_digits = 3",
            "bytea_output = hex",
            "lc_monetary = 'C'",
            "xmloption = content",
            "array_nulls = on",
            // The planner would evaluate the functions in checks.
            "constraint_exclusion = off",
            "statement_timeout = 0");
    private static final List<String> ON_THE_COORDINATOR = List.of(
            "role = none",
            "standard_conforming_strings = on",
            "quote_all_identifiers = off",
            "transform_null_equals = off",
            "check_function_bodies = off",
            "default_tablespace = ''",
            "default_transaction_read_only = off",
            "default_transaction_isolation = 'read committed'",
            "lock_timeout = '5s'",
            "client_min_messages = warning",
            // Polling would otherwise fill the server's log.
            "log_statement = none");
    private static final List<String> GREENPLUM = List.of(
            "optimizer = off",
            // At its default of 100, a look-up in the catalog reads all of it once for each table.
            "random_page_cost = 4",
            "gp_autostats_mode = none",
            "gp_enable_segment_copy_checking = on",
            "gp_default_storage_options = ''");
    private static final List<String> SINCE_12 = List.of(
            "row_security = off",
            "jit = off",
            "default_table_access_method = heap",
            "idle_in_transaction_session_timeout = 0");

    private PinnedSettings() {}

    static String forSession(Server server) {
        List<String> settings = new ArrayList<>(ON_THE_COORDINATOR);
        settings.addAll(EVERYWHERE);
        if (server.dialect().hasSegments()) {
            settings.addAll(GREENPLUM);
        }
        if (server.atLeast(12)) {
            settings.addAll(SINCE_12);
        }
        if (server.atLeast(14)) {
            settings.add("idle_session_timeout = 0");
        }
        if (server.atLeast(17)) {
            settings.add("transaction_timeout = 0");
        }
        return settings.stream().map(setting -> "set " + setting).collect(joining("; "));
    }

    /** A segment's read-only processes forget SET LOCAL at the end of the statement. */
    static String forReaders() {
        return EVERYWHERE.stream().map(setting -> "; set " + setting).collect(joining());
    }

    /** Segment processes come and go during a session and do not inherit every setting, so each transaction repeats them. */
    static String forTransaction(Server server) {
        return server.dialect().hasSegments()
                ? EVERYWHERE.stream().map(setting -> "; set local " + setting).collect(joining())
                : "";
    }
}
