package duet.warehouse.shape;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import duet.model.Json;
import duet.model.TableName;
import duet.model.shape.Shape;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.warehouse.Database;
import duet.warehouse.Session;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * A script of changes to the primary and of copies to the standby. A line that starts with {@code -- @} is a
 * directive, and the SQL below it is its body:
 *
 * <pre>
 * on ENGINE        what follows is for postgresql, greenplum or all
 * primary          run the body on the primary; likewise standby and both
 * copy [A | B]     copy these one after the other, or every relation in the schemas s and o
 * group A | B      copy these together
 * drop A           drop it on the standby
 * same             both sites must agree, and do so still, with nothing rebuilt, after another copy
 * expect WHAT      the body must return true on the standby
 * </pre>
 */
record Scenario(Endpoint primary, Endpoint standby, Replication replication) {
    private static final String RELATIONS =
            " from pg_class c, pg_namespace n where n.oid = relnamespace and nspname !~ '^(pg_|gp_|duet$|information_schema)'";
    private static final String NAME = "quote_ident(nspname) || '.' || quote_ident(relname)";

    /** Returns once the standby has the tables, and all that followed from copying them. */
    interface Replication {
        void copy(List<String> tables, boolean together) throws Exception;

        void drop(String table) throws Exception;
    }

    void play(String script) throws Exception {
        boolean applies = true;
        int line = 1;
        for (String section : script.split("(?m)^(?=-- @)")) {
            String[] parts = section.split("\n", 2);
            String[] words = (parts[0].substring("-- @".length()) + " ").split(" ", 2);
            if (words[0].equals("on")) {
                applies = Set.of("all", primary.engine().name().toLowerCase(Locale.ROOT))
                        .contains(words[1].strip());
            } else if (applies && section.startsWith("-- @")) {
                try {
                    obey(words[0], words[1].strip(), parts[1]);
                } catch (Exception | AssertionError e) {
                    throw new AssertionError("line " + line + ", " + parts[0] + ": " + e.getMessage(), e);
                }
            }
            line += CharMatcher.is('\n').countIn(section);
        }
    }

    /** Leaves both sites as they were before any scenario. */
    void cleanUp() throws SQLException {
        for (Endpoint site : List.of(primary, standby)) {
            query(site, "drop table if exists public.before");
            for (String schema : query(
                    site,
                    "select quote_ident(nspname) from pg_namespace where nspname !~ '^(pg_|gp_|duet$|public$|information_schema)'")) {
                query(site, "drop schema " + schema + " cascade");
            }
        }
    }

    private void obey(String directive, String argument, String body) throws Exception {
        List<String> names = Splitter.on(" | ").omitEmptyStrings().splitToList(argument);
        switch (directive) {
            case "primary" -> query(primary, body);
            case "standby" -> query(standby, body);
            case "both" -> {
                query(primary, body);
                query(standby, body);
            }
            case "copy" -> replication.copy(names.isEmpty() ? roots() : names, names.isEmpty());
            case "group" -> replication.copy(names, true);
            case "drop" -> replication.drop(argument);
            case "same" -> assertSameAndStable();
            case "expect" -> assertThat(query(standby, body)).containsExactly("t");
            default -> throw new IllegalArgumentException("unknown directive");
        }
    }

    private void assertSameAndStable() throws Exception {
        assertSame();
        String identities = "select " + NAME + " || ' ' || c.oid" + RELATIONS + " order by 1";
        List<String> before = query(standby, identities);
        replication.copy(roots(), true);
        assertThat(query(standby, identities)).as("relations after a refresh").containsExactlyElementsOf(before);
        assertSame();
    }

    private void assertSame() throws Exception {
        List<String> expected = describe(primary);
        List<String> found = describe(standby);
        if (!expected.equals(found)) {
            throw new AssertionError("only on the primary:\n" + surplus(expected, found) + "\nonly on the standby:\n"
                    + surplus(found, expected));
        }
    }

    private static String surplus(List<String> these, List<String> those) {
        List<String> rest = new ArrayList<>(these);
        those.forEach(rest::remove);
        return String.join("\n", rest);
    }

    /** The definitions, a hash of each table's rows, and each sequence's value. */
    private List<String> describe(Endpoint site) throws Exception {
        List<String> lines = new ArrayList<>(dump(site));
        boolean greenplum = site.engine() == Engine.GREENPLUM;
        List<String> parts = query(
                site,
                "select 'select ' || quote_literal(" + NAME + ") || ' || '' '' || ' || case relkind"
                        + " when 'S' then 'last_value || is_called::text from '"
                        + " else 'coalesce(md5(string_agg(md5(whole::text), '''' order by md5(whole::text))), '''') from only ' end"
                        + " || " + NAME + " || ' whole'" + RELATIONS
                        + " and relkind in ('r', 'm', 'S') and relispopulated"
                        + (greenplum ? " and relstorage <> 'x'" : "") + " order by 1");
        lines.addAll(query(site, "set extra_float_digits = 3;" + String.join(";", parts)));
        try (Session session = new Database(
                        "site", site.host(), site.port(), site.database(), site.user(), site.password(), Map.of())
                .connect("test")) {
            session.begin();
            // If these differed, every refresh would lock the table and alter it in vain.
            for (Shape shape : ShapeReader.read(session, Lists.transform(roots(), TableName::parse))) {
                lines.addAll(Splitter.on("},").splitToList(Json.write(shape).replaceAll(",\"segments\":\\d+", "")));
            }
        }
        if (greenplum) {
            // What Greenplum 6's pg_dump leaves out about partitions.
            lines.addAll(query(
                    site,
                    "select concat_ws(' ', " + NAME
                            + ", relacl, pg_get_userbyid(relowner), obj_description(c.oid, 'pg_class'),"
                            + " case when relstorage <> 'x' then pg_get_table_distributedby(c.oid) end)" + RELATIONS
                            + " order by 1"));
        }
        return lines;
    }

    private List<String> roots() throws SQLException {
        String isRoot = primary.engine() == Engine.GREENPLUM
                ? "c.oid not in (select parchildrelid from pg_partition_rule)"
                : "not relispartition";
        return query(
                primary,
                "select " + NAME + RELATIONS + " and relkind in ('r', 'p', 'v', 'm', 'f', 'S') and " + isRoot
                        + " and not (relkind = 'S' and c.oid in (select objid from pg_depend where classid = 'pg_class'::regclass and refobjsubid > 0)) order by c.oid");
    }

    private static List<String> dump(Endpoint site) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(
                        site.bin().resolve("pg_dump").toString(), "-s", "-N", "duet", site.url())
                .redirectErrorStream(true);
        builder.environment().putAll(site.environment());
        builder.environment()
                .put("LD_LIBRARY_PATH", site.bin().resolveSibling("lib").toString());
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        // Greenplum 6 names external leaves after their OIDs.
        return output.replaceAll("parrelid_\\d+_relid_\\d+", "")
                .lines()
                .filter(line -> !line.matches("\\\\(un)?restrict .*"))
                .toList();
    }

    /** The first column of all that some statements return. */
    private static List<String> query(Endpoint site, String sql) throws SQLException {
        List<String> values = new ArrayList<>();
        try (Connection connection = site.connect();
                Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            for (boolean rows = statement.execute(sql);
                    rows || statement.getUpdateCount() >= 0;
                    rows = statement.getMoreResults()) {
                while (rows && statement.getResultSet().next()) {
                    values.add(statement.getResultSet().getString(1));
                }
            }
        }
        return values;
    }
}
