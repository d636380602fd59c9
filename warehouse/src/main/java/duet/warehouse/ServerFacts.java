package duet.warehouse;

import duet.warehouse.dialect.Phrase;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** What a server says of itself, for checks and for a first configuration. Asking changes nothing in it. */
public final class ServerFacts {
    // Those that change what ETL computes or may do.
    private static final String SETTINGS = """
            select name, reset_val from pg_settings
            where name in ('server_version', 'statement_timeout',  'IntervalStyle', 'standard_conforming_strings', 'search_path', 'optimizer',
                           'lc_monetary', 'lc_numeric', 'lc_time', 'shared_preload_libraries', 'max_locks_per_transaction',
                           'gp_default_storage_options', 'gp_use_legacy_hashops', 'gp_resource_manager', 'default_text_search_config')
            union all select 'LC_COLLATE', datcollate::text from pg_database where datname = current_database()
            union all select 'LC_CTYPE', datctype::text from pg_database where datname = current_database()""";

    private static final String EXTENSIONS = "select extname || ' ' || extversion from pg_extension";

    /** On the coordinator's host: the account that the server runs as, the folder of its programs, and the account's home. */
    public record Installation(String user, String bin, String home) {}

    private ServerFacts() {}

    public static boolean isSuperuser(Session session) {
        return session.one("select current_setting('is_superuser')::boolean", row -> row.getBoolean(1));
    }

    public static Map<String, String> settings(Session session) {
        // The driver sets these two as it connects, which hides the server's own.
        Map<String, String> settings = new TreeMap<>(Map.of("timezone", "", "datestyle", ""));
        for (String query : List.of(session.sql(Phrase.TIME_SETTINGS), SETTINGS)) {
            session.forEach(query, row -> settings.put(row.getString(1), row.getString(2)));
        }
        return settings;
    }

    /** Each with its version. */
    public static Set<String> extensions(Session session) {
        return new TreeSet<>(session.list(EXTENSIONS, row -> row.getString(1)));
    }

    /** Those that it has or could create. */
    public static Set<String> possibleExtensions(Session session) {
        return new TreeSet<>(session.list(
                EXTENSIONS + " union select name || ' ' || version from pg_available_extension_versions",
                row -> row.getString(1)));
    }

    public static Installation installation(Session session) {
        // The program's parent, the shell's, is the server process.
        session.execute("begin; create temp table host_facts (n serial, line text);"
                + " copy host_facts (line) from program 'id -un; dirname \"$(readlink /proc/$PPID/exe)\"; echo ~'");
        List<String> lines = session.list("select line from pg_temp.host_facts order by n", row -> row.getString(1));
        session.rollback();
        return new Installation(lines.get(0), lines.get(1), lines.get(2));
    }
}
