package duet.warehouse.schema;

import static java.util.Objects.requireNonNull;

import duet.warehouse.Session;
import duet.warehouse.dialect.Phrase;
import java.util.List;
import java.util.Map;

/** Tasks, tags and storage servers. They are not carried, so each is described only well enough to tell that a standby lacks it. */
final class CloudberryObjects {
    static final String TYPE = "CLOUDBERRY OBJECT";

    // The server makes a task of its own for each dynamic table, and those are refused already.
    private static final Map<String, String> BY_CATALOG = Map.of(
            "pg_task",
            """
            select concat('task ', jobname, ' of ', username), md5(concat(schedule, ' ', command)) from pg_task
            where database = current_database() and concat(jobname) !~ '^gp_dynamic_table_refresh_'""",
            "pg_tag",
            "select 'tag ' || tagname::text, '' from pg_tag",
            "gp_storage_server",
            "select 'storage server ' || srvname::text, '' from gp_storage_server");

    private CloudberryObjects() {}

    static List<Definition> read(Session site) {
        return site
                .list(site.sql(Phrase.FURTHER_CATALOGS), row -> requireNonNull(BY_CATALOG.get(row.getString(1))))
                .stream()
                .flatMap(query -> site.list(query, row -> described(row.getString(1), row.getString(2))).stream())
                .toList();
    }

    private static Definition described(String object, String digest) {
        return new Definition(object, TYPE, object, null, List.of("-- " + digest), List.of());
    }
}
