package duet.warehouse.dialect;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;

/** The settings that decide what COPY writes and reads and how definitions print, whatever a database's defaults. */
public final class PinnedSettings {
    public static final String LOCK_TIMEOUT = "lock_timeout = '5s'";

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
            LOCK_TIMEOUT,
            "client_min_messages = warning",
            // Polling would otherwise fill the server's log.
            "log_statement = none");
    private static final ImmutableListMultimap<Servers, String> ON_SOME =
            ImmutableListMultimap.<Servers, String>builder()
                    .putAll(
                            Servers.GREENPLUM,
                            "optimizer = off",
                            // At its default of 100, a look-up in the catalog reads all of it once for each table.
                            "random_page_cost = 4",
                            "gp_autostats_mode = none",
                            "gp_enable_segment_copy_checking = on",
                            "gp_default_storage_options = ''")
                    .putAll(
                            Servers.SINCE_12,
                            "row_security = off",
                            "jit = off",
                            "default_table_access_method = heap",
                            "idle_in_transaction_session_timeout = 0")
                    .put(Servers.SINCE_14, "idle_session_timeout = 0")
                    .put(Servers.SINCE_17, "transaction_timeout = 0")
                    .build();

    /** Greenplum 7 and Cloudberry have gained these from release to release. */
    private static final String WHERE_KNOWN = """
            select pg_catalog.set_config(name, value, false) from (values
                ('gp_enable_refresh_fast_path', 'off'), ('enable_answer_query_using_materialized_views', 'off'),
                ('enable_parallel', 'off'), ('gp_enable_statement_trigger', 'on')) wanted (name, value)
            where pg_catalog.current_setting(name, true) is not null""";

    private PinnedSettings() {}

    public static String forSession(Dialect dialect) {
        List<String> settings = new ArrayList<>(ON_THE_COORDINATOR);
        settings.addAll(EVERYWHERE);
        ON_SOME.forEach((servers, setting) -> {
            if (dialect.isAmong(servers)) {
                settings.add(setting);
            }
        });
        return settings.stream().map(setting -> "set " + setting).collect(joining("; "))
                + (dialect.isAmong(Servers.GREENPLUM_SINCE_7) ? "; " + WHERE_KNOWN : "");
    }

    /**
     * For the segment processes that feed a motion. Those start on demand with the database's defaults for some settings,
     * such as array_nulls, SET reaches only the ones that are already there, and they forget SET LOCAL after the statement.
     */
    public static String behindMotions() {
        return "set local gp_cached_segworkers_threshold = 5;"
                + " do $$ begin perform distinct random() from gp_dist_random('gp_id'); end $$"
                + EVERYWHERE.stream().map(setting -> "; set " + setting).collect(joining());
    }

    /** Segment processes come and go during a session and do not inherit every setting, so each transaction repeats them. */
    public static List<String> forTransaction(Dialect dialect) {
        return dialect.has(Capability.SEGMENTS)
                ? Lists.transform(EVERYWHERE, setting -> "set local " + setting)
                : List.of();
    }
}
