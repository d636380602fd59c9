package duet.operations.check;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import duet.model.Problem;
import duet.sites.Site;
import duet.warehouse.Server;
import duet.warehouse.Session;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** Compares two sites in what Duet does not copy. */
record SiteDifferences(Site one, Site other) {
    // Those that change what ETL computes or may do.
    private static final String SETTINGS = """
            select name, reset_val from pg_settings
            where name in ('server_version', 'statement_timeout',  'IntervalStyle', 'standard_conforming_strings', 'search_path', 'optimizer',
                           'lc_monetary', 'lc_numeric', 'lc_time', 'shared_preload_libraries', 'max_locks_per_transaction',
                           'gp_default_storage_options', 'gp_use_legacy_hashops', 'gp_resource_manager', 'default_text_search_config')
            union all select 'LC_COLLATE', datcollate::text from pg_database where datname = current_database()
            union all select 'LC_CTYPE', datctype::text from pg_database where datname = current_database()""";

    // The driver sets these two as it connects, which hides the server's own. Of several lines the last counts.
    private static final String IN_FILES =
            "select lower(name), setting from pg_file_settings where lower(name) in ('timezone', 'datestyle') order by seqno";
    private static final String IN_GREENPLUM_6_FILES = """
            select lower(line[1]), trim(line[2])
            from regexp_matches(pg_read_file('postgresql.conf') || pg_read_file('postgresql.auto.conf'),
                                '^ *(timezone|datestyle)[ =]+''?([^''#]*)', 'gin') line""";

    void addTo(Checks checks) {
        String subject = one.name() + " and " + other.name();
        checks.run(
                "version",
                subject,
                "Run the same engine and major version in both",
                () -> same(site -> {
                    Server server = site.sessions().call(Session::server);
                    return Map.of("the server", server.dialect() + " of PostgreSQL " + server.versionNumber() / 10_000);
                }));
        checks.run(
                "encoding",
                subject,
                "Create the standby's database again, in the primary's encoding",
                () -> same(site -> Map.of(
                        "the encoding", site.sessions().call(Session::server).encoding())));
        checks.run("extensions", subject, "Install their packages on that site's hosts", () -> {
            requireExtensions(one, other);
            requireExtensions(other, one);
            return "each can have the other's";
        });
        checks.run(
                Preflight.SETTINGS,
                subject,
                "Copies work as it is, but ETL may behave differently after a failover. Set them alike",
                () -> same(site -> {
                    Map<String, String> settings = new TreeMap<>(Map.of("timezone", "", "datestyle", ""));
                    settings.putAll(pairs(
                            site, site.sessions().call(Session::server).atLeast(12) ? IN_FILES : IN_GREENPLUM_6_FILES));
                    settings.putAll(pairs(site, SETTINGS));
                    return settings;
                }));
    }

    private String same(Function<Site, Map<String, String>> facts) {
        String differences =
                Maps.difference(facts.apply(one), facts.apply(other)).entriesDiffering().entrySet().stream()
                        .map(fact -> fact.getKey() + " is '" + fact.getValue().leftValue() + "' in " + one.name()
                                + " and '" + fact.getValue().rightValue() + "' in " + other.name())
                        .collect(joining("; "));
        if (!differences.isEmpty()) {
            throw Problem.REFUSED.error(differences);
        }
        return "the same";
    }

    private static void requireExtensions(Site of, Site in) {
        Set<String> lacking = Sets.difference(
                pairs(of, "select extname || ' ' || extversion, '' from pg_extension")
                        .keySet(),
                pairs(
                                in,
                                "select name || ' ' || version, '' from pg_available_extension_versions union select extname || ' ' || extversion, '' from pg_extension")
                        .keySet());
        if (!lacking.isEmpty()) {
            throw Problem.REFUSED.error("site " + in.name() + " cannot create " + String.join(", ", lacking));
        }
    }

    private static Map<String, String> pairs(Site site, String query) {
        Map<String, String> pairs = new TreeMap<>();
        site.sessions().run(session -> session.forEach(query, row -> pairs.put(row.getString(1), row.getString(2))));
        return pairs;
    }
}
