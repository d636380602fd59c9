package duet.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Who goes first, and on whose threads. */
class PoliciesIT extends OnBothEngines {
    @BeforeEach
    void createTables() {
        duet.onMain(Stream.of("a", "b", "c", "d")
                .map(name -> sql("create table @." + name + " as select 1 n"))
                .collect(joining(";")));
    }

    @Test
    void priorityAndAShortLagTargetGoFirstUnlessAnotherHasWaitedLonger() {
        reconfigure(text -> text + sql("""
                ageing: 1m
                policies: [{tables: ['@.c'], priority: 10}, {tables: ['@.d'], lag_target: 55m}]
                """));
        duet.duet("pause", "--stage", "backup").ok();
        duet.onMain(sql("""
                select duet.enqueue('@.a'), duet.enqueue('@.b'), duet.enqueue('@.c'), duet.enqueue('@.d');
                update duet.queue set enqueued_at = enqueued_at - interval '11 min' where table_name = '@.b'"""));
        duet.eventually(
                () -> assertThat(duet.askState("select count(*) from task")).isEqualTo("4"));
        duet.duet("resume").ok();
        duet.assertSettled(schema);
        assertThat(duet.askReserve(
                        sql("select table_name from duet.applied where table_name like '@.%' order by sequence")))
                .isEqualTo(sql("@.b\n@.c\n@.d\n@.a"));
    }

    @Test
    void aBusyPoolHoldsUpNoOtherAndNoTableOvertakesItsGroupThere() {
        reconfigure(text -> text + sql("""
                pools: {team: 1}
                policies: [{tables: ['@.a', '@.b'], pool: team}]
                """));
        try (Wire.Pause dump = duet.wiring.toMain.pauseBefore(Wire.DUMP)) {
            duet.enqueue(table("a"));
            dump.awaitReached();
            duet.onMain(sql("select duet.enqueue_group(array['@.b', '@.c'])"));
            duet.duet("enqueue", table("d"), "--wait").ok();
            assertThat(arrived()).isEqualTo(table("d"));

            duet.duet("enqueue", table("c"), "--wait").ok();
            assertThat(arrived()).isEqualTo(sql("@.d\n@.b @.c"));
        }
        duet.assertSettled(schema);
    }

    /** A line for each version. */
    private String arrived() {
        return duet.askReserve(
                sql(
                        "select string_agg(table_name, ' ' order by table_name) from duet.applied where table_name like '@.%' group by sequence order by sequence"));
    }
}
