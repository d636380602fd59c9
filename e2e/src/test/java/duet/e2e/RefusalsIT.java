package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Engine;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What cannot be copied is named and holds up nothing else, and what can is not held up. */
class RefusalsIT extends OnBothEngines {
    @Test
    void valuesThatTheServerCannotReadBackAreRefusedByNameBeforeAnyDump() {
        duet.onMain(
                sql(
                        "[[set gp_autostats_mode = none;]] create table @.functions as select 1 id, 'abs(int)'::regprocedure::oid::regproc f; create table @.fine as select 1 id, 'now'::regproc f;"
                                + " create domain @.callee as regproc[]; create table @.nested as select 1 id, array[f]::@.callee fs from @.functions"));
        List<String> refused = new ArrayList<>(List.of("functions", "nested"));
        if (engine == Engine.POSTGRESQL) {
            duet.onMain(
                    sql(
                            "create table @.blob (b bytea); insert into @.blob values (convert_to(repeat(repeat('x', 1000), 540000), 'UTF8'))"));
            refused.add("blob");
        }
        Cli.Result result = duet.duet("enqueue", "--schema", schema, "--wait");
        assertThat(result.status()).isEqualTo(1);
        refused.forEach(name -> assertThat(duet.askState(
                        sql("select problem || ' ' || error from task where '@." + name + "' = any (tables)")))
                .startsWith("REFUSED " + table(name))
                .doesNotContain("SQLSTATE"));
        assertThat(duet.askReserve(sql("select f from @.fine"))).isEqualTo("now");
        duet.duet("cancel", "--yes").ok();
    }

    @Test
    void aParentThatNeverHadRowsDoesNotHoldUpItsChild() {
        duet.onMain(
                sql(
                        "create table @.parent (id int); create table @.child () inherits (@.parent); insert into @.child values (1)"));
        duet.replicate(table("child"));
        duet.eventually(() -> assertThat(
                        duet.askReserve(sql("select count(*) from duet.freshness where table_name = '@.parent'")))
                .isEqualTo("1"));
        duet.onMain(
                sql(
                        "select duet.enqueue('@.parent'); truncate @.child; insert into @.child values (2); select duet.enqueue('@.child')"));
        duet.assertSettled(schema);
        assertThat(duet.askState(
                        sql("select message from step where message ~ 'emptied' and '@.parent' = any (tables)")))
                .isEmpty();
    }

    @Test
    void aLinkThatCannotBeMadeFailsByNameAndIsNotCopiedInALoop() {
        duet.onMain(
                sql(
                        "create table @.parent (id int); insert into @.parent values (1); create table @.child () inherits (@.parent); insert into @.child values (2)"));
        duet.onReserve(sql("""
                create schema if not exists %s;
                create function @.forbid() returns event_trigger language plpgsql as
                    'begin if current_query() ~ '' INHERIT '' then raise exception ''no''; end if; end';
                create event trigger forbid on ddl_command_start execute procedure @.forbid();
                alter event trigger forbid enable always""".formatted(schema)));
        try {
            duet.enqueue(table("child"));
            duet.eventually(() -> assertThat(duet.askState("select error from task where state = 'FAILED'"))
                    .contains(table("child") + ": what it inherits cannot be made"));
            assertThat(Integer.valueOf(
                            duet.askState(sql("select count(*) from version where '@.child' = any (tables)"))))
                    .isLessThan(5);
        } finally {
            duet.onReserve(sql("drop function @.forbid() cascade"));
        }
        duet.duet("retry").ok();
        duet.assertSettled(schema);
    }
}
