package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Work that no request stands for is found again in the sites. */
@Tag("long")
class OwedIT extends OnBothEngines {
    @Test
    void whatALoadLeavesToDoOutlivesAControllerThatDiesAtItsCommit() {
        duet.onMain(sql(
                "create table @.parent (id int primary key); create table @.child (id int primary key references @.parent);"
                        + " insert into @.parent values (1); insert into @.child values (1)"));
        int logged = duet.log().length();
        try (Wire.Pause commit = duet.wiring.toReserve.pauseAfter(Wire.LOAD, "commit")) {
            duet.enqueue(table("child"));
            commit.awaitReached();
            duet.eventually(() -> assertThat(duet.askReserve(sql("select to_regclass('@.child') is null")))
                    .isEqualTo("f"));
            duet.controller().destroyForcibly().onExit().join();
        }
        duet.startController();

        duet.eventually(() -> assertThat(duet.askReserve(sql(
                        "select count(*) from pg_constraint where contype = 'f' and conrelid = '@.child'::regclass")))
                .isEqualTo("1"));
        assertThat(duet.log().substring(logged)).contains(table("child") + ": its link to");
        duet.eventually(() -> assertThat(
                        duet.askReserve(sql("select count(*) from pg_statistic where starelid = '@.child'::regclass")))
                .isEqualTo("1"));
        duet.eventually(
                () -> assertThat(duet.askReserve(sql("select item from duet.follow_ups where item like '%@.%'")))
                        .isEmpty());
        assertThat(duet.askState(sql("select message from notice where message like '@.%'")))
                .isEmpty();
    }

    @Test
    void theArchiveFollowsDropsAndRenamesThatNobodyEnqueued() {
        duet.onMain(
                sql(
                        "create table @.gone as select 1 id; create table @.back as select 1 id; create table @.old as select 1 id"));
        duet.replicate(table("gone"), table("back"), table("old"));
        String version = duet.askReserve(sql("select version from duet.freshness where table_name = '@.old'"));
        reconfigure(text -> text + "drops: {after: 0s}\n");
        duet.duet("pause", "--stage", "backup").ok();
        duet.onMain(sql("drop table @.gone, @.back; alter table @.old rename to new"));
        duet.duet("sync-schema");

        duet.eventually(() -> assertThat(duet.askState(sql(
                        "select count(*) from need n join request r on r.id = n.request where tables[1] like '@.%'")))
                .as("pending, for the archive alone")
                .isEqualTo("4"));
        duet.onMain(sql("create table @.back as select 2 id"));
        duet.duet("resume").ok();
        duet.awaitDelivery();

        assertThat(duet.duet("archive", "restore", "--schema", schema, "--to", "main", "--dry-run", "--json")
                        .json()
                        .findValuesAsText("table"))
                .containsExactlyInAnyOrder(table("back"), table("new"));
        assertThat(duet.askReserve(sql("select table_name, version from duet.freshness where table_name like '@.%'")))
                .isEqualTo(table("new") + "|" + version);
    }
}
