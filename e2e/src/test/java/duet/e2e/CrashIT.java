package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.Lists;
import duet.sandbox.Engine;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Kills and freezes each process at each point of the way of a version with a small and a large table. On Greenplum a third goes as files. -Dduet.crashes=all runs every pair, not a sample, and a pattern those of some moments. */
class CrashIT extends OnBothEngines {
    enum Moment {
        IN_MID_DUMP,
        BEFORE_THE_DUMPS_COMMIT,
        BEFORE_TRANSPORT,
        IN_MID_TRANSFER,
        BEFORE_THE_LOAD,
        IN_MID_LOAD,
        BEFORE_THE_LOADS_COMMIT,
        AFTER_THE_LOADS_COMMIT,
        BEFORE_FILES_ARE_COPIED,
        AFTER_FILES_ARE_COPIED,
        WITH_FILES_LINKED
    }

    static Stream<Arguments> crashes() {
        String wanted = System.getProperty("duet.crashes", "");
        if (!wanted.isEmpty()) {
            return Lists.<Object>cartesianProduct(
                            List.of(Victim.values()),
                            List.of("kill", "freeze"),
                            Stream.of(Moment.values())
                                    .filter(moment -> wanted.equals("all")
                                            || moment.name().matches(wanted))
                                    .toList())
                    .stream()
                    .map(crash -> Arguments.of(crash.toArray()));
        }
        return Stream.of(
                Arguments.of(Victim.CONTROLLER, "freeze", Moment.IN_MID_DUMP),
                Arguments.of(Victim.MAIN_AGENT, "kill", Moment.IN_MID_DUMP),
                Arguments.of(Victim.MAIN_DATABASE, "kill", Moment.BEFORE_THE_DUMPS_COMMIT),
                Arguments.of(Victim.MAIN_AGENT, "freeze", Moment.BEFORE_TRANSPORT),
                Arguments.of(Victim.JUMP_HOST, "kill", Moment.IN_MID_TRANSFER),
                Arguments.of(Victim.RESERVE_AGENT, "kill", Moment.IN_MID_LOAD),
                Arguments.of(Victim.RESERVE_AGENT, "kill", Moment.WITH_FILES_LINKED),
                Arguments.of(Victim.MAIN_DATABASE, "kill", Moment.AFTER_FILES_ARE_COPIED),
                Arguments.of(Victim.RESERVE_DATABASE, "kill", Moment.BEFORE_THE_LOADS_COMMIT),
                Arguments.of(Victim.CONTROLLER, "kill", Moment.AFTER_THE_LOADS_COMMIT));
    }

    @ParameterizedTest(name = "{1} {0} {2}")
    @MethodSource("crashes")
    void restartingIsTheWholeRepair(Victim victim, String blow, Moment moment) throws Exception {
        assumeTrue(engine == Engine.GREENPLUM || !moment.name().contains("FILES"), "PostgreSQL sends no files");
        duet.onMain(
                sql(
                        "create table @.a as select 0 id, ''::text v [[distributed by (id)]];"
                                + " create table @.b [[with (appendonly = true, checksum = false)]] as select * from @.a;"
                                + " [[create table @.c with (appendonly = true, orientation = column) as select id, id n from @.a;]] select duet.enqueue_group(array['@.a', '@.b'[[, '@.c']] ])"));
        duet.awaitDelivery();
        try (AutoCloseable paused = reach(
                moment,
                () -> duet.onMain(
                        sql(
                                "truncate @.a; insert into @.a select g, md5(g::text) from generate_series(1, 30000) g;"
                                        + " truncate @.b; insert into @.b select id, repeat(v, 10) from @.a;"
                                        + " [[insert into @.c select g, g from generate_series(1, 150000) g;]] select duet.enqueue_group(array['@.a', '@.b'[[, '@.c']] ])")))) {
            if (blow.equals("kill")) {
                victim.kill(duet);
            } else {
                victim.freezeDuring(duet, () -> whileFrozen(victim, paused));
            }
        }
        duet.assertSettled(schema);
        assertThat(duet.askReserve(sql("select version from duet.freshness where table_name like '@.%' group by 1")))
                .hasLineCount(1);
        if (victim == Victim.CONTROLLER && blow.equals("kill") && moment == Moment.AFTER_THE_LOADS_COMMIT) {
            assertThat(duet.duet("history", table("a")).ok()).contains("died while this ran");
        }
    }

    private void whileFrozen(Victim victim, AutoCloseable paused) {
        Unchecked.run(paused::close);
        Unchecked.run(() -> Thread.sleep(Installation.SILENCE.plusSeconds(1).toMillis()));
        if (victim != Victim.MAIN_DATABASE) {
            duet.onMain(sql("begin; set local lock_timeout = '20s'; lock @.a, @.b; commit"));
        }
    }

    private AutoCloseable reach(Moment moment, Runnable etl) {
        Wiring wires = duet.wiring;
        if (moment == Moment.IN_MID_TRANSFER) {
            wires.link.slowTo(100_000);
            long before = wires.link.carried();
            etl.run();
            duet.eventually(() -> assertThat(wires.link.carried() - before).isGreaterThan(100_000));
            return wires::mend;
        }
        Wire.Pause pause = switch (moment) {
            case IN_MID_DUMP -> wires.toMain.pauseBefore(Wire.DUMP, Wire.DUMP);
            case BEFORE_THE_DUMPS_COMMIT -> wires.toMain.pauseBefore(Wire.DUMP, "commit");
            case BEFORE_FILES_ARE_COPIED -> wires.toMain.pauseAfter("where visimap is not null");
            case AFTER_FILES_ARE_COPIED -> wires.toMain.pauseBefore(Wire.FILES_COPIED);
            case WITH_FILES_LINKED -> wires.toReserve.pauseBefore(Wire.FILES_LINKED);
            case BEFORE_TRANSPORT -> wires.pauseBeforeTransport(table("a"));
            case BEFORE_THE_LOAD -> wires.toReserve.pauseBefore("lock duet.site");
            case IN_MID_LOAD -> wires.toReserve.pauseBefore(Wire.LOAD, Wire.LOAD);
            case BEFORE_THE_LOADS_COMMIT -> wires.toReserve.pauseBefore(Wire.LOAD, "commit");
            default -> wires.toReserve.pauseAfter(Wire.LOAD, "commit");
        };
        etl.run();
        return pause.awaitReached();
    }
}
