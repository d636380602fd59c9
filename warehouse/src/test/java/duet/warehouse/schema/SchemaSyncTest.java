package duet.warehouse.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.io.Resources;
import duet.model.Json;
import duet.model.Problem;
import duet.sandbox.Engine;
import duet.warehouse.Session;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Engine.class)
class SchemaSyncTest {
    private final Engine engine;
    private TestSite primary;
    private TestSite standby;

    SchemaSyncTest(Engine engine) {
        this.engine = engine;
    }

    @BeforeEach
    void start() {
        assumeTrue(engine.installed(), engine + " is not installed");
        primary = new TestSite(engine);
        standby = new TestSite(engine);
    }

    @AfterEach
    void stop() {
        Stream.of(primary, standby).filter(Objects::nonNull).forEach(TestSite::close);
    }

    @Test
    void theStandbyEqualsThePrimaryAfterTheFirstRunAndAfterEveryKindOfChange() throws IOException {
        primary.play("first");
        List<String> untouched = standby.definitions();
        assertThat(sync(true).applied())
                .contains("role etl: create", "type mart.mood: create", "view mart.numbers: create");
        assertThat(standby.definitions()).isEqualTo(untouched);

        assertThat(Json.write(syncAndCompare())).doesNotContain("md5", "secret");
        primary.play("changes");
        syncAndCompare();

        String values =
                "select last_value, is_called from mart.ids union all select last_value, is_called from mart.countdown";
        assertThat(standby.sql(values)).isEqualTo(primary.sql(values));
    }

    @Test
    void rowsAndTheStandbysOwnObjectsSurviveWhateverThePrimaryDid() {
        String both = """
                create type size as enum ('s', 'm');
                create type pair as (a int, b text);
                create table shirts (id serial, size size, pair pair);
                insert into shirts (size, pair) values ('s', (1, 'x'));
                create table became_a_view as select 1 as id;
                create table by_hand (id serial);
                """;
        primary.sql(both + """
                drop type size cascade;
                create type size as enum ('m', 'l');
                alter type pair rename attribute b to c;
                drop table became_a_view;
                create view became_a_view as select 2 as id;
                create table later (id int);
                create view early as select id from later;
                select setval('shirts_id_seq', 50);
                """);
        standby.sql(both + """
                create role reader;
                create schema local;
                create view local.report as select 1 as id;
                create function local.f(size) returns int language sql as 'select 1';
                create function duet.f() returns int language sql as 'select 1';
                select setval('by_hand_id_seq', 70);
                """);

        SchemaReport report = sync(false);

        assertThat(report.failed())
                .extracting(SchemaReport.Failure::object)
                .containsExactlyInAnyOrder("view public.became_a_view", "view public.early");
        assertThat(report.onlyOnStandby()).hasSize(5).contains("role reader", "schema local", "view local.report");
        assertThat(standby.sql("select size, (pair).c from shirts; table became_a_view; select enum_range(null::size)"))
                .isEqualTo("s|x\n1\n{m,l}");
        assertThat(standby.sql("select nextval('shirts_id_seq'), nextval('by_hand_id_seq')"))
                .isEqualTo("51|71");

        standby.sql(
                "create table later (id int); drop table became_a_view; alter table shirts drop size; drop schema local cascade");
        report = sync(false);
        assertThat(report.failed()).isEmpty();
        assertThat(report.onlyOnStandby()).containsExactly("role reader");
    }

    @Test
    void neitherLocksNorTheFenceNorThePrimarysLoginSettingsDoHarm() {
        primary.sql("""
                create table busy (id serial);
                create view on_busy as select id from busy;
                create view read as select 1 as id;
                """);
        standby.sql("create table busy (id serial); create view read as select 2 as id");
        try (Session from = primary.connect();
                Session to = standby.connect()) {
            List<String> untouched = standby.definitions();
            assertThatThrownBy(() -> SchemaSync.run(
                            new SchemaSite(from, primary::dump),
                            new SchemaSite(to, standby::dump),
                            session -> {
                                throw Problem.REFUSED.error("promoted");
                            },
                            options(false)))
                    .hasMessage("promoted");
            assertThat(standby.definitions()).isEqualTo(untouched);
        }
        try (Session etl = primary.connect();
                Session reader = standby.connect()) {
            primary.sql("alter role dba valid until '2999-01-01'; alter role dba set work_mem = '9MB';"
                    + " alter database warehouse set default_transaction_read_only = on");
            etl.begin();
            etl.execute("truncate public.busy restart identity");
            reader.begin();
            reader.execute("select * from public.read");

            assertThat(sync(false).failed())
                    .extracting(SchemaReport.Failure::object)
                    .contains("view public.on_busy", "view public.read");
        }
        if (engine == Engine.GREENPLUM) {
            assertThatPgDumpGivesWayToEtlThatHoldsALeaf();
        }
        assertThat(sync(false).failed()).isEmpty();
        assertThat(
                        standby.sql(
                                "show work_mem; show default_transaction_read_only; select rolvaliduntil is null from pg_roles where rolname = 'dba'"))
                .isEqualTo("9MB\noff\nt");
    }

    private void assertThatPgDumpGivesWayToEtlThatHoldsALeaf() {
        try (Session etl = primary.connect()) {
            etl.execute("create table public.days (d int) partition by range (d) (start (1) end (3) every (1))");
            etl.begin();
            etl.execute("truncate public.days_1_prt_2");

            assertThatThrownBy(() -> sync(false)).hasMessageContaining("pg_dump gave way");
            etl.execute("lock public.days nowait");
        }
    }

    private SchemaReport syncAndCompare() {
        SchemaReport report = sync(false);
        assertThat(report.failed()).isEmpty();
        assertThat(report.onlyOnStandby()).isEmpty();
        Multiset<String> wanted = HashMultiset.create(primary.definitions());
        Multiset<String> found = HashMultiset.create(standby.definitions());
        assertThat(Map.of("missing", Multisets.difference(wanted, found), "extra", Multisets.difference(found, wanted)))
                .allSatisfy((kind, lines) -> assertThat(lines).as(kind).isEmpty());
        assertThat(sync(false)).isEqualTo(SchemaReport.EMPTY);
        return report;
    }

    private SchemaReport sync(boolean dryRun) {
        try (Session from = primary.connect();
                Session to = standby.connect()) {
            return SchemaSync.run(
                    new SchemaSite(from, primary::dump),
                    new SchemaSite(to, standby::dump),
                    session -> {},
                    options(dryRun));
        }
    }

    private static SyncOptions options(boolean dryRun) {
        return new SyncOptions(dryRun, Duration.ofHours(1), SyncOptions.Occasion.ROUTINE, table -> true);
    }

    @Test
    void rolesThatAnEarlierReleaseArchivedAreRestoredAndASeedWithholdsTheirLogins() throws IOException {
        primary.play("odd-roles");
        SchemaImage image = withRolesOfRelease("0.2.0");

        assertThat(restore(image, SyncOptions.Occasion.SEED).failed()).isEmpty();
        assertThat(standby.sql("select rolname from pg_roles where rolcanlogin"))
                .isEqualTo("dba");

        assertThat(restore(image, SyncOptions.Occasion.ROUTINE).applied())
                .containsExactlyInAnyOrder("role boss: set attributes", "role etl: set attributes");
        assertThat(restore(image, SyncOptions.Occasion.ROUTINE)).isEqualTo(SchemaReport.EMPTY);
        assertThat(syncAndCompare()).isEqualTo(SchemaReport.EMPTY);
    }

    @Test
    void everyAttributeOfARoleIsReadFromTheCatalog() throws IOException {
        primary.play("odd-roles");
        syncAndCompare();
    }

    @Test
    void aGrantOnAProtocolFollowsWithAccessAndLetsEtlCreateItsExternalTables() {
        assumeTrue(engine == Engine.GREENPLUM, "only Greenplum has protocols");
        primary.sql("""
                create role etl;
                create function fetch_rows() returns int language internal stable as 'pg_backend_pid';
                create trusted protocol feed (readfunc = fetch_rows);
                """);
        syncAndCompare();
        String create =
                "begin; set role etl; create external table sales (id int) location ('feed://sales') format 'text';"
                        + " select count(*) from pg_exttable where urilocation = '{feed://sales}'; rollback";
        SchemaSync sync = new SchemaSync();
        try (Session from = primary.connect();
                Session to = standby.connect()) {
            Runnable carryAccess = () -> sync.access(
                    new SchemaSite(from, primary::dump),
                    new SchemaSite(to, standby::dump),
                    session -> {},
                    options(false));
            carryAccess.run();
            primary.sql("grant select on protocol feed to etl");
            carryAccess.run();
            assertThat(standby.sql(create)).isEqualTo("1");

            primary.sql("revoke select on protocol feed from etl");
            carryAccess.run();
            assertThatThrownBy(() -> standby.sql(create))
                    .hasMessageContaining("permission denied for external protocol feed");
        }
    }

    @Test
    void aHardenedCatalogIsAsClosedOnTheStandbyAndOpensAgain() {
        String open = """
                select has_table_privilege('clerk', 'pg_stat_activity', 'select'), has_table_privilege('clerk', 'pg_proc', 'select'),
                    has_column_privilege('clerk', 'pg_proc', 'proname', 'select'), has_table_privilege('clerk', 'pg_statistic', 'select'),
                    has_table_privilege('clerk', 'information_schema.routines', 'select')""";
        primary.sql("""
                create role clerk;
                revoke select on pg_stat_activity, pg_proc, information_schema.routines from public;
                grant select (proname) on pg_proc to public; grant select on pg_statistic to clerk""");
        assertThat(sync(false).failed()).isEmpty();
        assertThat(standby.sql(open)).isEqualTo("f|f|t|t|f");
        assertThat(sync(false).applied()).isEmpty();

        primary.sql(
                "grant select on pg_stat_activity to public; revoke select on pg_proc from public; revoke all on pg_statistic from clerk");
        assertThat(sync(false).failed()).isEmpty();
        assertThat(standby.sql(open)).isEqualTo("t|f|f|f|f");
    }

    /** The primary's schema, with what that release made of the script odd-roles.sql. */
    private SchemaImage withRolesOfRelease(String release) throws IOException {
        ObjectMapper json = Json.MAPPER;
        String file = "odd-roles-" + release + "-" + engine.name().toLowerCase(Locale.ROOT) + ".json";
        boolean hasParameters = primary.sql("select to_regclass('pg_parameter_acl') is not null")
                .equals("t");
        try (Session from = primary.connect()) {
            ObjectNode image = (ObjectNode)
                    json.readTree(SchemaImage.read(new SchemaSite(from, primary::dump), (name, failure) -> {})
                            .toJson()
                            .value());
            ArrayNode roles = image.putArray("roles");
            for (JsonNode fact :
                    json.readTree(Resources.toString(Resources.getResource(TestSite.class, file), UTF_8))) {
                if (hasParameters || !fact.get("object").asText().startsWith("parameter ")) {
                    roles.add(fact);
                }
            }
            return SchemaImage.parse(image.toString());
        }
    }

    private SchemaReport restore(SchemaImage image, SyncOptions.Occasion occasion) {
        try (Session to = standby.connect()) {
            return SchemaSync.run(image, new SchemaSite(to, standby::dump), session -> {}, occasion, false);
        }
    }
}
