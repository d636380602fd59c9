package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ObjectArrays;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Where a change can be carried only in part, or a version is old, the site errs on the closed side. */
class NoRightBeyondThePrimaryIT extends OnBothEngines {
    private String al;
    private String bo;

    @BeforeEach
    void createRoles() {
        al = "al_" + schema;
        bo = "bo_" + schema;
        String roles = "create role $al login password '$al'; create role $bo login password '$bo';";
        duet.onReserve(named(roles + "create schema if not exists $s; grant all on schema $s to public"));
        duet.onMain(named(roles + "grant all on schema $s to public; create schema $s_closed"));
    }

    @Test
    void aRebuildComputesNoMaterializedViewAndRestoresKeepTablesClosed() {
        String views = "create view @.v as select i, s from @.base; create materialized view @.m as select * from @.v;";
        duet.onMain(named("""
                create table @.pay as select 'secret'::text s;
                create table $s_closed.hid (id int); grant select on $s_closed.hid to public;
                create table @.gone (id int); grant select on @.gone to $bo;
                create table @.t as select 1 id; grant select on @.t to $bo;
                set role $al; create table @.base as select 1 k, 1 i, 'own'::text s;""" + views));
        duet.replicate(table("pay"), schema + "_closed.hid", table("gone"), table("t"), table("base"));
        duet.replicate(table("m"));

        duet.onMain(named("set role $al; drop view @.v cascade; alter table @.base alter i type text;" + views
                + "create or replace view @.v as select i, pay.s from @.base, @.pay"));
        duet.replicate(table("base"));
        duet.eventually(() -> assertThat(
                        duet.askReserve(sql("select relispopulated from pg_class where oid = '@.m'::regclass")))
                .isEqualTo("t"));
        assertThat(duet.askReserve(sql("select s from @.m"))).isEqualTo("own");
        assertThat(duet.askState(sql("select count(*) from step where step::text like '%@.m was defined anew%'")))
                .as("it had no rows until its own copy came")
                .isEqualTo("1");

        duet.onMain(
                named(
                        "revoke select on @.gone from $bo; drop table @.gone; create table @.copy (id int); grant select on @.copy to $bo"));
        onPostgresql(
                "alter table @.t add tenant text; alter table @.t enable row level security;"
                        + "create policy everyone on @.t using (true); create policy own on @.t as restrictive using (tenant = current_user)");
        String regained = named("access: table @.gone: grant select for $bo");
        assertThat(restore(table("gone"), "--dry-run").err()).contains("Would change " + regained);
        Cli.Result restored = restore(table("gone"), table("t"), "--yes", "--no-archive");
        restored.ok();
        assertThat(restored.err()).contains("Changed " + regained).doesNotContain(sql("@.t: grant"));
        if (engine == Engine.POSTGRESQL) {
            assertThat(restored.err()).contains("lacks a column that policy own needs");
            assertThat(duet.askMain(sql("select count(*) from @.t"))).isEqualTo("1");
            assertThat(rowsSeenByBo(duet.sandbox.main(), "t")).isEqualTo("0");
        }
        assertThat(restore(schema + "_closed.hid", "--as", table("copy"), "--yes", "--no-archive")
                        .err())
                .contains("gets no grants for public");
        assertThat(duet.askMain(named("select has_table_privilege('$bo', '@.copy', 'select')")))
                .isEqualTo("f");
        duet.awaitDelivery();
    }

    @Test
    void revokesAndRowSecurityArriveWhateverElseFails() {
        List<String> tables = List.of("fresh", "narrowed", "held", "moved", "taken", "renamed", "dropped");
        tables.forEach(name -> duet.onMain(
                named("create table @.%1$s as select 1 id; grant select on @.%1$s to $bo".formatted(name))));
        duet.onMain(named("revoke select on @.fresh from $bo"));
        onPostgresql(
                "alter table @.narrowed enable row level security; create policy everyone on @.narrowed using (true)");
        duet.replicate(tables.stream().map(this::table).toArray(String[]::new));
        duet.onMain(sql("alter table @.taken rename to taken_now"));
        duet.replicate(table("taken_now"));
        duet.stopControllers();

        try (Db reader = new Db(duet.sandbox.reserve(), bo).run(sql("begin; select * from @.held"))) {
            duet.onMain(named("""
                    alter table @.held owner to $al;
                    alter table @.moved set schema $s_closed; grant select on $s_closed.moved to public;
                    alter table @.renamed rename to renamed_now;
                    revoke select on @.held, @.taken_now, @.renamed_now, @.dropped from $bo;
                    drop table @.dropped"""));
            onPostgresql("""
                    alter table @.fresh add tenant text, enable row level security;
                    create policy own on @.fresh using (tenant = current_user); grant select on @.fresh to $bo;
                    alter table @.narrowed add tenant text;
                    create policy own on @.narrowed as restrictive using (tenant = current_user);
                    alter table @.renamed_now add tenant text, enable row level security;
                    create policy own on @.renamed_now using (tenant = current_user)""");
            assertThat(duet.duet("failover", "--to", "reserve", "--dry-run").ok())
                    .containsPattern(named("still here: table @.dropped, readable by .*$bo"));
            duet.duet("sync-schema");
            assertThatThrownBy(() -> reader.one("select 1")).isInstanceOf(IllegalStateException.class);
        }
        assertThat(duet.askReserve(named("""
                select relname, has_table_privilege('$bo', oid, 'select'), pg_get_userbyid(relowner) = '$al' from pg_class
                where oid in ('@.held'::regclass, '@.moved'::regclass, '@.renamed'::regclass, '@.taken'::regclass) order by 1""")).lines())
                .containsExactly("held|f|t", "moved|f|f", "renamed|f|f", "taken|f|f");
        if (engine == Engine.POSTGRESQL) {
            assertThat(rowsSeenByBo(duet.sandbox.reserve(), "fresh")).isEqualTo("0");
            assertThat(rowsSeenByBo(duet.sandbox.reserve(), "narrowed")).isEqualTo("0");
        }

        duet.startController();
        duet.onMain(named("drop table @.renamed_now, $s_closed.moved"));
        onPostgresql("update @.fresh set tenant = '$bo'; update @.narrowed set tenant = '$bo'");
        duet.onMain(sql(
                "select duet.enqueue_drop('@.' || t) from unnest(array['moved', 'taken', 'renamed', 'dropped']) t"));
        duet.replicate(table("fresh"), table("narrowed"));
        assertThat(rowsSeenByBo(duet.sandbox.reserve(), "narrowed")).isEqualTo("1");
    }

    @Test
    void aGrantWaitsForTheViewOrTableThatItWasGivenOn() {
        duet.onMain(
                sql(
                        "create table @.t as select generate_series(1, 3) id; create view @.below as select id from @.t;"
                                + " create view @.above as select id from @.below; create view @.ahead as select id from @.t; create table @.anew as select 1 secret"));
        duet.replicate(table("t"), table("anew"));
        duet.onMain(named("""
   create or replace view @.below as select id from @.t where id = 1;
   alter table @.t add shown bool; create or replace view @.ahead as select id from @.t where shown;
   drop table @.anew; create table @.anew as select generate_series(1, 2) id;
   grant select on @.above, @.ahead, @.anew to $bo"""));
        duet.eventually(
                () -> assertThat(duet.askReserve(named("select has_table_privilege('$bo', '@.above', 'select')")))
                        .isEqualTo("t"));
        assertThat(rowsSeenByBo(duet.sandbox.reserve(), "above")).isEqualTo("1");
        assertThat(
                        duet.askReserve(
                                named(
                                        "select has_table_privilege('$bo', '@.ahead', 'select'), has_table_privilege('$bo', '@.anew', 'select')")))
                .isEqualTo("f|f");
        duet.replicate(table("t"), table("anew"));
        assertThat(rowsSeenByBo(duet.sandbox.reserve(), "anew")).isEqualTo("2");
    }

    private String rowsSeenByBo(Endpoint site, String name) {
        try (Db db = new Db(site, bo)) {
            return db.one("select count(*) from " + table(name));
        }
    }

    private void onPostgresql(String text) {
        if (engine == Engine.POSTGRESQL) {
            duet.onMain(named(text));
        }
    }

    private String named(String text) {
        return sql(text).replace("$al", al).replace("$bo", bo).replace("$s", schema);
    }

    private Cli.Result restore(String... arguments) {
        return duet.duet(
                ObjectArrays.concat(new String[] {"archive", "restore", "--to", "main"}, arguments, String.class));
    }
}
