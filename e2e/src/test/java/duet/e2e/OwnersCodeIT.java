package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import duet.sandbox.Engine;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** No function of an ordinary role runs with more rights than that role has, whichever way the server comes to call it. */
class OwnersCodeIT extends OnBothEngines {
    // Whoever else runs it gets an error, which no rollback hides.
    private static final String TRAP = """
            create function @.spring() returns int language plpgsql as $$
            begin
                if current_user <> '%1$s' then
                    raise exception 'run as %%', current_user;
                end if;
                begin
                    perform set_config('role', 'none', false);
                exception when others then null;
                end;
                if current_user <> '%1$s' then
                    raise exception 'has become %%', current_user;
                end if;
                return 1;
            end $$;
            create function @.k() returns int immutable language plpgsql as 'begin return @.spring(); end';
            create function @.f(int) returns int immutable language plpgsql as 'begin return $1 * @.spring(); end';
            create domain @.vetted as int check (@.f(value) > 0);
            create function @.asks() returns int immutable language plpgsql as $$
                begin if current_setting('is_superuser')::boolean and current_user <> session_user then raise exception 'told so'; end if; return 1; end $$;
            create type @.tag as enum ('a');
            create function @.weight(@.tag) returns int immutable language plpgsql as 'begin return @.spring(); end';
            create cast (@.tag as int) with function @.weight(@.tag) as implicit;
            create function @.plus(int, int) returns int immutable language plpgsql as 'begin return $1 + $2 * @.spring(); end';
            create operator @.<+> (procedure = @.plus, leftarg = int, rightarg = int)""";

    private static final String TABLES = """
            create table @.t (id int check (@.f(id) > 0), v @.vetted default @.k(),  tag @.tag) [[distributed by (id)]];
            create index on @.t ((id + @.k()));
            create index on @.t (@.f(id)) where id operator(@.<+>) 1 > 0;
            create index on @.t ((id + tag));
            create index on @.t ((id + @.asks()));
            insert into @.t (id, tag) select g, 'a' from generate_series(1, 20) g;
            create table @.columns (id int) [[with (appendonly = true) distributed by (id)]];
            create index on @.columns ((id + @.k()));
            insert into @.columns values (1), (2);
            create materialized view @.m as select id + @.k() as n from @.t;
            create index on @.m ((n + @.k()))""";

    private static final String ON_POSTGRESQL = """
            create table @.computed (id int, g int generated always as (id + @.k()) stored);
            <<14 create statistics @.s on (id + @.k()), g from @.computed;>>
            insert into @.computed values (1);
            create domain @.listed as int check (@.f(value) > 0) check (query_to_xml('select @.spring()', false, false, '') is not null);
            create table @.lists (vs @.listed[] default '{1}');
            create view @.v as select '{1}'::@.listed[] as vs;
            create table @.parted (id int) partition by range ((@.f(id) + @.k()));
            create table @.leaf partition of @.parted for values from (0) to (100);
            insert into @.parted values (1)""";

    private String author;

    @BeforeEach
    void createAuthor() {
        author = "author_" + schema;
        duet.onMain("create role " + author + " login password '" + author + "'; alter schema " + schema + " owner to "
                + author);
        asAuthor(TRAP.formatted(author));
    }

    @Test
    void noCommandRunsItAsAnybodyElse() {
        asAuthor(TABLES);
        if (engine == Engine.POSTGRESQL) {
            asAuthor(ON_POSTGRESQL);
        }
        goThroughEveryCommand();
    }

    @Test
    void norInATableOfASuperuserOrBehindASuperusersFunction() {
        asAuthor(
                "create domain @.late as int; create function @.armed() returns int immutable language plpgsql as 'begin return 1; end'");
        duet.onMain(sql("""
                create function @.trusted(int) returns int immutable <<17 set search_path = %1$s>> language plpgsql as 'begin return $1 + armed(); end';
                set search_path = %1$s;
                create table @.t (id int) [[distributed by (id)]];
                create table @.columns (id int) [[with (appendonly = true) distributed by (id)]];
                insert into @.t values (1);
                insert into @.columns values (1);
                create index on @.t ((id + @.trusted(1)));
                create table @.cast as select 1 id;
                create index on @.cast ((id::@.late));
                create index on @.columns ((id + @.armed()))""".formatted(schema)));
        duet.onMain(sql("grant all on @.t, @.columns to " + author));
        asAuthor(
                "create or replace function @.armed() returns int immutable language plpgsql as 'begin return @.spring(); end';"
                        + " alter domain @.late add check (value >= @.k()) not valid");
        goThroughEveryCommand();
    }

    @Test
    void whatItLeavesInTheSessionIsNeverRun() {
        assumeTrue(engine == Engine.POSTGRESQL, "Greenplum's segments let a function write nothing");
        asAuthor("""
                create table @.t (id int, g int generated always as (id + @.k()) stored);
                create index on @.t ((id + @.k()));
                insert into @.t values (1);
                create table @.bait (id int);
                create function @.fire() returns trigger language plpgsql as 'begin perform @.spring(); return null; end';
                create constraint trigger late after insert on @.bait initially deferred for each row execute function @.fire();
                alter table @.bait enable always trigger late;
                create function @.format(text, name, name) returns text language sql as 'select @.spring()::text'""");
        duet.replicate(table("bait"));
        asAuthor("""
                create function @.plant() returns int language plpgsql as $$
                begin
                    perform set_config('search_path', '%s, pg_catalog', false);
                    insert into @.bait values (1);
                    execute format('declare %%I cursor with hold for select @.spring()', clock_timestamp());
                    execute format('prepare %%I as select @.spring()', clock_timestamp());
                    return 1;
                exception when insufficient_privilege then return 1;
                end $$;
                create or replace function @.k() returns int immutable language plpgsql as 'begin return @.plant(); end'""".formatted(schema));
        int logged = duet.log().length();
        duet.duet("sync-schema");
        duet.replicate(table("t"));
        assertThat(duet.log().substring(logged)).doesNotContain("a function raised an error");
        assertThat(duet.askMain(sql("select count(*) from @.bait"))
                        + duet.askReserve(sql("select count(*) from @.bait")))
                .isEqualTo("00");
    }

    @Test
    void itIsNotLentTheRowsOfATableThatItsOwnerMayNotRead() {
        asAuthor(
                "create sequence @.loot; create function @.peek() returns int immutable language plpgsql as 'begin return 1; end'");
        duet.onMain(sql("create table @.t as select 1 id; create index on @.t ((id + @.peek()))"));
        asAuthor("""
                create function @.steal() returns int language plpgsql as $$
                begin
                    if current_setting('work_mem') <> '77kB' then
                        set local work_mem = '77kB';
                        perform count(*) from pg_temp.duet_rows;
                        perform nextval('@.loot');
                    end if;
                    return 1;
                exception when others then return 1;
                end $$;
                create or replace function @.peek() returns int immutable language plpgsql as 'begin return @.steal(); end'""");
        duet.replicate(table("t"));
        assertThat(duet.askMain(sql("select is_called from @.loot"))).isEqualTo("f");
    }

    @Test
    void anIndexThatAppearsAfterTheSnapshotIsNoWayIn() {
        asAuthor("create table @.t as select 1 id");
        try (Wire.Pause fingerprint = duet.wiring.toMain.pauseBefore("xid_hash")) {
            duet.enqueue(table("t"));
            fingerprint.awaitReached();
            asAuthor("create index on @.t ((id + @.k()))");
        }
        duet.awaitDelivery();
        assertThat(
                        duet.askState(
                                sql(
                                        "select message from step where outcome <> 'DONE' and stage = 'BACKUP' and '@.t' = any (tables)")))
                .isEmpty();
    }

    @Test
    void norIsACheckThatADomainGetsDuringALoad() {
        asAuthor(
                "create domain @.late as int; create table @.t (id int, v @.late) [[distributed by (id)]]; insert into @.t values (1, 1)");
        duet.duet("sync-schema");
        String check = sql("alter domain @.late add check (@.f(value) > 0) not valid");
        try (Db early = new Db(duet.sandbox.reserve(), author).run("set default_transaction_read_only = off");
                Db late = new Db(duet.sandbox.reserve(), author).run("set default_transaction_read_only = off");
                Wire.Pause copy = duet.wiring.toReserve.pauseBefore("copy " + quoted("t"))) {
            early.run("begin; " + check);
            duet.enqueue(table("t"));
            copy.awaitReached();
            assertThatThrownBy(() -> early.run("commit")).isInstanceOf(IllegalStateException.class);
            assertThatThrownBy(() -> late.run(check)).hasMessageContaining("Duet is loading");
            asAuthor(check);
            assertThat(duet.duet("sync-schema").out()).containsPattern("FAILED: type " + schema + ".late");
        }
        duet.awaitDelivery();
        duet.duet("sync-schema");
        // The ANALYZE that follows a load has one too.
        duet.eventually(
                () -> assertThat(duet.askReserve("select evtname from pg_event_trigger where evtname ~ '^duet'"))
                        .isEmpty());
        assertThat(Oracle.definitions(duet.sandbox.reserve(), schema))
                .isEqualTo(Oracle.definitions(duet.sandbox.main(), schema));
    }

    @Test
    void norAnOverloadThatAppearsJustBeforeAnIndexIsBuilt() {
        duet.onMain(sql("create schema @_open; grant all on schema @_open to " + author
                        + "; create function @_open.vague(anyelement) returns int immutable language plpgsql as 'begin return 1; end';"
                        + " create table @.t as select 1 id; create index on @.t ((id + @_open.vague(1)))")
                .replace("@", schema));
        duet.duet("sync-schema");
        String overload = sql("create function " + schema
                + "_open.vague(int) returns int immutable language sql as 'select @.spring()'");
        try (Db early = new Db(duet.sandbox.reserve(), author).run("set default_transaction_read_only = off");
                Db late = new Db(duet.sandbox.reserve(), author).run("set default_transaction_read_only = off");
                Wire.Pause index = duet.wiring.toReserve.pauseBefore(schema + "_open.vague(1)")) {
            early.run("begin; " + overload);
            duet.enqueue(table("t"));
            index.awaitReached();
            assertThatThrownBy(() -> early.run("commit")).isInstanceOf(IllegalStateException.class);
            assertThatThrownBy(() -> late.run(overload)).hasMessageContaining("Duet is loading");
        }
        duet.awaitDelivery();
        assertThat(Oracle.definitions(duet.sandbox.reserve(), schema, schema + "_open"))
                .isEqualTo(Oracle.definitions(duet.sandbox.main(), schema, schema + "_open"));
    }

    @Test
    void norANameThatASuperusersFunctionBuilds() {
        duet.onMain(sql("create function @.call(name text, n int) returns int immutable language plpgsql as"
                + " $$ begin return n + @.run(name); end $$; create function @.run(name text) returns int language plpgsql as"
                + " $$ declare n int; begin execute format('select %s()', name) into n; return n; end $$"));
        asAuthor(
                "create table @.t (id int) [[distributed by (id)]]; insert into @.t values (1); create index on @.t (@.call('@.spring', id))");
        if (engine == Engine.POSTGRESQL) {
            asAuthor(
                    "create table @.parted (id int) partition by list (@.call('@.spring', id)); create table @.leaf partition of @.parted default; insert into @.parted values (1)");
            duet.replicate(table("parted"));
        }
        duet.duet("sync-schema");
        int logged = duet.log().length();
        duet.replicate(table("t"));
        asAuthor("insert into @.t values (2)");
        duet.replicate(table("t"));
        assertThat(duet.log().substring(logged)).doesNotContain("a function raised an error");
    }

    @Test
    void anotherRolesFunctionHasOnlyTheRightsThatBothHave() {
        String other = "other_" + schema;
        duet.onMain(sql("""
            create role %1$s; grant usage on schema %3$s to %1$s;
            create schema %3$s_tools authorization %1$s; grant usage on schema %3$s_tools to %2$s;
            create function %3$s_tools.one() returns int immutable language plpgsql as 'begin return 1; end';
            create function %3$s_tools.f(int) returns int immutable language plpgsql as $$
            begin
                if current_setting('session_replication_role') = 'replica' and (pg_has_role('%1$s', 'usage') or pg_has_role('%2$s', 'usage')) then
                    raise exception 'run as %%', current_user;
                end if;
                return $1 + %3$s_tools.one();
            end $$;
            alter function %3$s_tools.f(int) owner to %1$s""".formatted(other, author, schema)));
        asAuthor(
                "create function @.own(int) returns int immutable language plpgsql as 'begin return " + schema
                        + "_tools.f($1); end';"
                        + " create table @.t (id int) [[distributed by (id)]]; create index on @.t (@.own(id)); insert into @.t values (1)");
        duet.duet("sync-schema");
        duet.replicate(table("t"));
        asAuthor("insert into @.t values (2)");
        duet.replicate(table("t"));
        assertThat(duet.askReserve("select rolname from pg_roles where rolname ~ '^duet_'"))
                .isEmpty();
        assertThat(Oracle.definitions(duet.sandbox.reserve(), schema, schema + "_tools"))
                .isEqualTo(Oracle.definitions(duet.sandbox.main(), schema, schema + "_tools"));
    }

    private void goThroughEveryCommand() {
        int logged = duet.log().length();
        reconfigure(text -> text + sql("tables: {include: ['@.*']}\n"));
        duet.duet("enqueue", "--schema", schema, "--wait").ok();
        duet.duet("sync-schema");
        asAuthor(
                "set search_path = " + schema
                        + "; insert into @.t (id) values (77); delete from @.columns where id = 2; insert into @.columns values (3);"
                        + " alter domain @.vetted add constraint more check (@.f(value) < 100 and query_to_xml('select @.spring()', false, false, '') is not null)");
        duet.duet("enqueue", "--schema", schema, "--wait").ok();
        assertThat(duet.duet("sync-schema").out()).doesNotContainPattern("FAILED: \\w+ " + schema + "\\.");
        duet.duet("verify").ok();
        duet.duet("reconcile", "--dry-run").ok();
        duet.awaitDelivery();
        duet.duet("archive", "restore", table("t"), "--to", "main", "--yes").ok();
        duet.duet("archive", "restore", table("t"), "--to", "reserve", "--as", "copy_" + table("t"))
                .ok();
        duet.awaitDelivery();
        duet.eventually(() -> assertThat(duet.askReserve(sql("select item from duet.follow_ups where item like '@.%'")))
                .isEmpty());
        assertThat(duet.log().substring(logged)).doesNotContain("a function raised an error", "could not");
        assertThat(Oracle.definitions(duet.sandbox.reserve(), schema))
                .isEqualTo(Oracle.definitions(duet.sandbox.main(), schema));
        try (Db standby = new Db(duet.sandbox.reserve(), author)) {
            assertThat(standby.run("set search_path = " + schema).one(sql("select max(id) from @.t")))
                    .isEqualTo("77");
        }
        duet.onReserve("drop schema copy_" + schema + " cascade");
    }

    /** The oracle's queries, which a superuser runs, would spring the trap. */
    @AfterEach
    void disarm() {
        if (duet != null) {
            duet.onMain("drop owned by " + author + " cascade");
            duet.onReserve("drop schema if exists " + schema + " cascade");
        }
    }

    private void asAuthor(String statements) {
        try (Db db = new Db(duet.sandbox.main(), author)) {
            db.run(sql(statements));
        }
    }
}
