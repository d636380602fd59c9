package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ListMultimap;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What the primary has taken away stays away, through every change of role. */
@ParameterizedClass(name = "{0}")
@EnumSource(Engine.class)
class RemovedAccessIT {
    private static final String WAREHOUSE = """
            create role leaver login password 'leaver';
            create role analysts;
            create role clerk login password 'clerk' in role analysts;
            grant analysts to leaver;
            create schema fin;
            grant usage on schema fin to public;
            create table fin.customers (id serial, name text) [[distributed by (id)]];
            create table fin.old (id int primary key) [[distributed by (id)]];
            create table fin.before (id int primary key) [[distributed by (id)]];
            create table fin.staging (id int) [[distributed by (id)]];
            create table fin.parted (id int, k int) [[distributed by (id)]] partition by range (k) [[(start (0) end (2) every (1))]];
            insert into fin.old values (1);
            insert into fin.before values (1);
            grant select on fin.customers, fin.old, fin.parted to leaver, analysts;
            grant update (name) on fin.customers to public;
            create type fin.mood as enum ('a');
            create function fin.f() returns int language sql as 'select 1';
            create view fin.v as select * from fin.old;
            grant select on fin.v, fin.before to clerk""";

    @Parameter
    Engine engine;

    private Installation duet;

    @BeforeEach
    void seed() {
        duet = new Installation(SandboxOptions.of(engine));
        configure("1h");
        duet.onMain(duet.dialect(WAREHOUSE));
        duet.duet("sync-schema");
        duet.duet("enqueue", "--all", "--wait").ok();
        duet.duet("sync-schema").ok();
        duet.onReserve(
                "create role local login; create table fin.own (id int); create function fin.mine() returns int language sql as 'select 1'");
    }

    @AfterEach
    void uninstall() {
        if (duet != null) {
            duet.close();
        }
    }

    @Test
    void accessFollowsByItselfAndDropsAndRenamesAfterTheirDelay() {
        String renamed = duet.askReserve("select 'fin.before'::regclass::oid");
        String copies = duet.askState("select count(*) from step where destination = 'reserve'");
        try (Db session = new Db(duet.sandbox.reserve(), "leaver");
                Db reader = new Db(duet.sandbox.reserve(), "clerk")) {
            if (engine == Engine.POSTGRESQL) {
                reader.run("begin; select * from fin.customers");
            }
            duet.onMain("""
                    drop owned by leaver; drop role leaver;
                    revoke select on fin.customers, fin.parted from analysts; revoke update (name) on fin.customers from public;
                    alter table fin.staging owner to clerk; alter table fin.parted owner to clerk;
                    drop table fin.old cascade; drop function fin.f(); drop type fin.mood;
                    alter table fin.before rename to after; revoke select on fin.after from clerk;
                    drop table fin.staging""");
            if (engine == Engine.POSTGRESQL) {
                duet.onMain(
                        "alter table fin.customers enable row level security; create policy own on fin.customers using (name = current_user)");
            }
            duet.eventually(
                    () -> assertThatThrownBy(() -> session.one("select 1")).isInstanceOf(IllegalStateException.class));
            duet.eventually(() -> assertThat(catalogOf(duet.sandbox.reserve(), "fin.customers", "fin.parted"))
                    .isEqualTo(catalogOf(duet.sandbox.main(), "fin.customers", "fin.parted")));
        }
        assertThatThrownBy(() -> new Db(duet.sandbox.reserve(), "leaver")).hasMessageContaining("leaver");
        duet.duet("sync-schema").ok();
        assertThat(duet.askReserve("select count(*) + fin.f() from fin.old, fin.before, fin.v"))
                .as("before the delay is over")
                .isEqualTo("2");
        assertThat(
                        duet.askReserve(
                                "select has_table_privilege('clerk', 'fin.before', 'select'), (select count(*) from pg_roles where rolname = 'leaver')"))
                .isEqualTo("f|0");
        assertThat(duet.duet("failover", "--to", "reserve", "--dry-run").ok())
                .contains("still here: table fin.old", "Changes of roles and grants on site reserve: none.");

        duet.onMain("create table fin.staging (id int)");
        configure("1s");
        duet.eventually(() -> assertThat(duet.askReserve(
                        "select to_regclass('fin.after')::oid, to_regclass('fin.old'), to_regclass('fin.v')"))
                .isEqualTo(renamed + "|null|null"));
        assertThat(duet.duet("sync-schema").ok())
                .contains(
                        "function fin.f(): drop",
                        "type fin.mood: drop",
                        "only on the standby: role local",
                        "only on the standby: function fin.mine()");
        String kept = duet.askReserve("select kept_in || '.old' from duet.dropped");
        assertThat(duet.askReserve("select id, to_regclass('fin.own'), to_regclass('fin.staging') from " + kept))
                .isEqualTo("1|fin.own|fin.staging");
        try (Db clerk = new Db(duet.sandbox.reserve(), "clerk")) {
            assertThatThrownBy(() -> clerk.one("select * from " + kept)).hasMessageContaining("permission denied");
        }
        assertThat(duet.askState("select count(*) from step where destination = 'reserve'"))
                .as("nothing was copied to the standby")
                .isEqualTo(copies);

        duet.stopControllers();
        duet.configure(text -> text + "drops: {after: 1s, keep_for: 1s}\n");
        duet.startController();
        duet.eventually(
                () -> assertThat(duet.askReserve("select nspname from pg_namespace where nspname ~ 'duet_dropped'"))
                        .isEmpty());
        assertThat(duet.askReserve("select count(*) from pg_roles where rolname in ('leaver', 'local')"))
                .isEqualTo("1");
    }

    @Test
    void changesOfRoleListWhatTheyDoToAccessAndAreRememberedWithoutTheState() {
        duet.onMain("alter table fin.before rename to too_late");
        duet.duet("failover", "--to", "reserve", "--yes").ok();
        duet.onReserve("drop owned by leaver; drop role leaver; revoke select on fin.customers from analysts");
        assertThat(duet.duet("rejoin", "main", "--dry-run").ok())
                .contains(
                        "role leaver: remove login",
                        "role local: create",
                        "fin.too_late gets back its name fin.before",
                        "table fin.customers: revoke select for analysts, revoke select for leaver");
        assertThat(duet.duet("rejoin", "main", "--yes").ok()).contains("role leaver: remove login");
        assertThatThrownBy(() -> new Db(duet.sandbox.main(), "leaver")).hasMessageContaining("leaver");
        assertThat(duet.askMain("select relname from pg_class where relname ~ 'too_late|duet_displaced'"))
                .isEmpty();

        duet.stopControllers();
        duet.configure(text -> text.replace("schedule: {", "schedule: {sync_access: never, "));
        duet.onReserve(
                "revoke select on fin.parted from analysts; alter table fin.before rename to after; drop view fin.v");
        String renamed = duet.askMain("select 'fin.before'::regclass::oid");
        assertThat(duet.duet("switchover", "--to", "main", "--dry-run").ok())
                .contains("renamed to fin.after", "table fin.parted: revoke select for analysts");
        assertThat(duet.duet("switchover", "--to", "main", "--yes").ok())
                .contains("table fin.parted: revoke select for analysts");
        assertThat(duet.askMain("select 'fin.after'::regclass::oid")).isEqualTo(renamed);
        Oracle.assertSame(duet.sandbox.main(), duet.sandbox.reserve(), "fin");

        duet.duet("pause", "--destination", "nowhere");
        assertThat(duet.duet("history").ok())
                .containsPattern(System.getProperty("user.name") + ".* duet pause --destination nowhere +failed: ");
        try (Db state = new Db(duet.sandbox.state())) {
            state.run("drop schema duet_state cascade");
        }
        duet.startController();
        duet.eventually(() -> assertThat(duet.log()).contains("ran duet failover --to reserve --yes"));
        duet.eventually(() -> assertThat(
                        duet.duet("history", "--commands", "--json").json().findValuesAsText("command"))
                .containsExactly(
                        "duet failover --to reserve --yes",
                        "duet rejoin main --yes",
                        "duet switchover --to main --yes"));
    }

    @Test
    @Tag("long")
    void aMassDropIsHeldAndAnOldVersionBringsNoGrantBack() {
        duet.duet("pause", "--stage", "restore").ok();
        duet.onMain("insert into fin.customers (name) values ('new'); select duet.enqueue('fin.customers')");
        duet.eventually(
                () -> assertThat(duet.askState("select stage from task")).isEqualTo("RESTORE"));
        duet.onMain("revoke select on fin.customers from analysts");
        duet.duet("sync-schema").ok();
        duet.stopControllers();
        duet.configure(text -> text.replace("schedule: {", "schedule: {sync_access: never, "));
        duet.duet("resume").ok();
        duet.startController();
        duet.awaitDelivery();
        assertThat(
                        duet.askReserve(
                                "select count(*), has_table_privilege('analysts', 'fin.customers', 'select') from fin.customers"))
                .isEqualTo("1|f");

        duet.onMain("drop owned by leaver; drop role leaver");
        duet.duet("archive", "restore", "fin.customers", "--to", "main", "--yes")
                .ok();
        duet.duet("archive", "restore", "fin.customers", "--to", "main", "--as", "fin.copy", "--yes")
                .ok();
        assertThat(
                        duet.askMain(
                                "select relname from pg_class where relname in ('customers', 'copy') and not has_table_privilege('analysts', oid, 'select')"))
                .hasLineCount(2);
        duet.duet("archive", "point", "before");
        duet.onMain("alter role clerk nologin");
        assertThat(duet.duet("archive", "restore", "--all", "--to", "main", "--dry-run")
                        .err())
                .contains("Would change access: role clerk");
        duet.awaitDelivery();

        configure("1s");
        duet.onMain("drop schema fin cascade");
        duet.eventually(() ->
                assertThat(duet.duet("status").out()).contains("a large share of the primary's tables has vanished"));
        assertThat(duet.duet("switchover", "--to", "reserve", "--yes").err()).contains("--allow-drops");
        assertThat(duet.askReserve("select count(*) + fin.f() from fin.customers, fin.v"))
                .isEqualTo("2");
        duet.duet("sync-schema", "--allow-drops").ok();
        assertThat(
                        duet.askReserve(
                                "select relname from pg_class where relnamespace = (select oid from pg_namespace where nspname = 'fin')"))
                .isEqualTo("own");
    }

    private void configure(String delay) {
        duet.stopControllers();
        duet.configure(text ->
                text.replace("schedule: {", "schedule: {sync_access: 500ms, ") + "drops: {after: " + delay + "}\n");
        duet.startController();
    }

    private static List<String> catalogOf(Endpoint site, String... tables) {
        ListMultimap<String, String> catalog = Oracle.catalog(site, "fin");
        return Stream.of(tables).flatMap(table -> catalog.get(table).stream()).toList();
    }
}
