package duet.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import duet.model.DuetException;
import duet.model.Json;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.TableName;
import duet.operations.deep.Script;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.warehouse.Database;
import duet.warehouse.Session;
import duet.warehouse.shape.ShapeReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Plays a {@link Script}, and judges it with the oracle. After a full refresh nothing may have been rebuilt. One that
 * starts with {@code -- @since 18} is skipped on earlier releases. */
record Scenario(Installation duet) {
    private static final String USER_SCHEMA = "nspname !~ '^(pg_|gp_|duet$|information_schema)'";
    private static final String RELATIONS =
            " from pg_class c, pg_namespace n where n.oid = relnamespace and " + USER_SCHEMA;
    private static final String NAME = "quote_ident(nspname) || '.' || quote_ident(relname)";

    void play(String script) {
        for (Script.Step step : new Script("", script).stepsOn(duet.engine == Engine.GREENPLUM)) {
            if (step.directive().equals("since")) {
                assumeTrue(duet.release() >= Integer.parseInt(step.argument()), "this release lacks what it is about");
                continue;
            }
            try {
                obey(step.directive(), step.argument(), duet.forRelease(step.body()));
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError(
                        "line " + step.line() + ", " + step.directive() + " " + step.argument() + ": " + e.getMessage(),
                        e);
            }
        }
    }

    /** Leaves both sites without tables. */
    void cleanUp() {
        String drops =
                "select 'drop schema ' || quote_ident(nspname) || ' cascade;' from pg_namespace where nspname <> 'public' and "
                        + USER_SCHEMA;
        // A scenario that failed must not take the next ones with it.
        if (!duet.askState("select id from task where state = 'FAILED'").isEmpty()) {
            duet.duet("cancel", "--yes");
        }
        duet.onMain(duet.askMain(drops));
        // The VACUUM that follows a load may be in the way.
        await().atMost(Installation.PATIENCE)
                .pollDelay(Duration.ZERO)
                .ignoreException(IllegalStateException.class)
                .untilAsserted(() -> duet.onReserve(
                        duet.askReserve(drops) + "drop table if exists public.before; delete from duet.saved_views"));
    }

    private void obey(String directive, String argument, String body) {
        switch (directive) {
            case "primary" -> duet.onMain(body);
            case "standby" -> duet.onReserve(body);
            case "both" -> {
                duet.onMain(body);
                duet.onReserve(body);
            }
            case "copy" -> {
                if (argument.isEmpty()) {
                    copyAll(false);
                }
                Splitter.on(" | ")
                        .omitEmptyStrings()
                        .split(argument)
                        .forEach(table -> request("select duet.enqueue(" + Sql.literal(table) + ")"));
            }
            case "drop" -> request("select duet.enqueue_drop(" + Sql.literal(argument) + ")");
            case "sync" -> {
                duet.duet("sync-schema").ok();
                assertThat(duet.duet("sync-schema").ok()).contains("0 applied");
            }
            case "same" -> assertSameAndStable();
            case "expect" -> assertThat(duet.askReserve(body)).isEqualTo("t");
            default -> throw new IllegalArgumentException("unknown directive");
        }
    }

    /** Rows with one id are one request. */
    private void copyAll(boolean full) {
        request(roots().stream()
                .map(table -> "(" + Sql.literal(table) + ")")
                .collect(joining(
                        ", ",
                        "insert into duet.queue (table_name, id, full_copy) select name, '" + UUID.randomUUID() + "', "
                                + full + " from (values ",
                        ") t(name)")));
    }

    /** Waits for the requests that loads make in turn, too. */
    private void request(String sql) {
        duet.onMain(sql);
        Set<String> seen = new HashSet<>();
        for (int round = 0;
                seen.addAll(duet.askMain("select id from duet.queue").lines().toList());
                round++) {
            assertThat(round).as("rounds of follow-ups").isLessThan(6);
            duet.awaitDelivery();
        }
    }

    private void assertSameAndStable() {
        assertSame();
        String identities = "select " + NAME + ", c.oid" + RELATIONS + " order by 1";
        String before = duet.askReserve(identities);
        copyAll(true);
        assertThat(duet.askReserve(identities)).as("relations after a refresh").isEqualTo(before);
        assertSame();
    }

    private void assertSame() {
        CompletableFuture<List<String>> found = CompletableFuture.supplyAsync(() -> describe(duet.sandbox.reserve()));
        List<String> expected = describe(duet.sandbox.main());
        if (!expected.equals(found.join())) {
            throw new AssertionError("only on the primary:\n" + surplus(expected, found.join())
                    + "\nonly on the standby:\n" + surplus(found.join(), expected));
        }
    }

    private static String surplus(List<String> these, List<String> those) {
        List<String> rest = new ArrayList<>(these);
        those.forEach(rest::remove);
        return String.join("\n", rest);
    }

    private List<String> describe(Endpoint site) {
        // Greenplum 6 names external leaves after their OIDs.
        List<String> lines = new ArrayList<>(Oracle.definitions(site)
                .replaceAll("parrelid_\\d+_relid_\\d+", "")
                .lines()
                .toList());
        lines.addAll(Oracle.catalog(site).values());
        Oracle.contents(site).forEach((table, hash) -> lines.add(table + " " + hash));
        try (Db db = new Db(site)) {
            for (String sequence : db.rows("select " + NAME + RELATIONS + " and relkind = 'S' order by 1")) {
                lines.add(sequence + " " + db.one("select last_value, is_called from " + sequence));
            }
        }
        lines.addAll(shapes(site));
        return lines;
    }

    /** If these differed, every refresh would lock the table and alter it in vain. */
    private List<String> shapes(Endpoint site) {
        // The VACUUM that follows a load locks an append-optimized table for a moment.
        return await().atMost(Installation.PATIENCE)
                .pollDelay(Duration.ZERO)
                .ignoreExceptionsMatching(thrown -> DuetException.from(thrown).problem() == Problem.BUSY)
                .until(() -> readShapes(site), Objects::nonNull);
    }

    private List<String> readShapes(Endpoint site) {
        Database database =
                new Database("site", site.host(), site.port(), site.database(), site.user(), site.password(), Map.of());
        try (Session session = database.connect("test")) {
            session.begin();
            String json = Json.write(ShapeReader.read(session, Lists.transform(roots(), TableName::parse)));
            return Splitter.on("},").splitToList(json.replaceAll(",\"segments\":\\d+", ""));
        }
    }

    private List<String> roots() {
        String isRoot = duet.engine == Engine.GREENPLUM
                ? "c.oid not in (select parchildrelid from pg_partition_rule)"
                : "not relispartition";
        String isOwned =
                "relkind = 'S' and c.oid in (select objid from pg_depend where classid = c.tableoid and refobjsubid > 0)";
        return duet.askMain("select " + NAME + RELATIONS + " and relkind in ('r', 'p', 'v', 'm', 'f', 'S') and "
                        + isRoot + " and not (" + isOwned + ")")
                .lines()
                .toList();
    }
}
