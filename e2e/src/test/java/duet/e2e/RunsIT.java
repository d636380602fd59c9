package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A standby shows all of a run, or nothing of it. */
@ParameterizedClass(name = "{0}")
@EnumSource(Engine.class)
class RunsIT {
    private static final String COUNTS =
            "select (select count(*) from dim), (select count(*) from fact), (select count(*) from other)";

    @Parameter
    Engine engine;

    @Test
    void runsAppearAtOnceAndAFailoverLeavesAnOpenOneOut() {
        try (Installation duet = new Installation(SandboxOptions.of(engine))) {
            duet.startController();
            Stream.of("dim", "fact", "other", "archived")
                    .forEach(name -> duet.onMain("create table " + name + " as select 1 id"));
            duet.replicate("public.dim", "public.fact", "public.other", "public.archived");

            duet.onMain("select duet.open_run('night'), duet.open_run('beside')");
            change(duet, "dim", "night");
            change(duet, "fact", "night");
            change(duet, "other", "beside");
            awaitArrived(duet, 3);
            assertThat(duet.duet("status", "public.fact").ok()).contains("run 'night' is open");
            assertThat(duet.askReserve(COUNTS)).isEqualTo("1|1|1");
            duet.onMain("select duet.close_run('beside')");
            duet.eventually(() -> assertThat(duet.askReserve(COUNTS)).isEqualTo("1|1|2"));

            duet.stopControllers();
            duet.startController();
            try (Db reader = duet.reserve().run("begin read write; lock dim in share mode")) {
                duet.onMain("select duet.close_run('night')");
                duet.awaitError("public.dim", "");
                assertThat(duet.askReserve(COUNTS)).isEqualTo("1|1|2");
                assertThat(duet.askReserve("select name from duet.last_run")).isEqualTo("beside");
                reader.run("rollback");
            }
            duet.awaitDelivery();
            assertThat(duet.askReserve(COUNTS)).isEqualTo("2|2|2");
            assertThat(duet.askReserve("select name from duet.last_run")).isEqualTo("night");
            duet.eventually(() -> assertThat(duet.askMain("select count(*) from duet.signals"))
                    .isEqualTo("0"));

            assertOthersCannotHoldATableBack(duet);
            failOverWithAnOpenRunAndAVersionInTheArchive(duet);
        }
    }

    private static void assertOthersCannotHoldATableBack(Installation duet) {
        duet.onMain(
                "create role clerk login password 'clerk'; grant select, insert on other to clerk; insert into other values (3); select duet.open_run('open')");
        try (Db clerk = new Db(duet.sandbox.main(), "clerk")) {
            assertThatThrownBy(() -> clerk.run("select duet.close_run('open')")).hasMessageContaining("may close");
            assertThatThrownBy(() -> clerk.run("select duet.enqueue_point('mine')"))
                    .hasMessageContaining("permission denied");
            clerk.run("select duet.open_run('trap')").run("select duet.enqueue('public.other', 'trap')");
            duet.eventually(() -> assertThat(duet.askReserve(COUNTS)).isEqualTo("2|2|3"));
            clerk.run("select duet.close_run('trap')");
        }
        assertThat(duet.askReserve("select has_table_privilege('public', 'duet.last_run', 'select')"))
                .isEqualTo("t");
    }

    private static void failOverWithAnOpenRunAndAVersionInTheArchive(Installation duet) {
        change(duet, "fact", "open");
        awaitArrived(duet, 1);
        assertThat(duet.duet("switchover", "--to", "reserve", "--yes").err()).contains("is open");
        duet.duet("pause", "--stage", "transport").ok();
        change(duet, "archived", "saved");
        duet.eventually(() -> assertThat(duet.askReserve("select requests from duet.outstanding"))
                .contains("saved"));
        duet.eventually(() -> assertThat(duet.askState("select string_agg(stage, ' ' order by stage) from task"))
                .isEqualTo("RESTORE TRANSPORT"));
        duet.stopControllers();
        duet.sandbox.server("main").stop();
        assertThat(duet.duet("failover", "--to", "reserve", "--yes").ok())
                .contains("Left out, since it was still open", "had reached only archive")
                .doesNotContain("saved");
        assertThat(duet.askReserve(COUNTS + ", (select count(*) from archived)"))
                .isEqualTo("2|2|3|2");
    }

    private static void change(Installation duet, String table, String run) {
        duet.onMain("insert into " + table + " values (2); select duet.enqueue('public." + table + "', '" + run + "')");
    }

    private static void awaitArrived(Installation duet, int versions) {
        duet.eventually(() -> assertThat(duet.askState("select count(*) from task where stage = 'RESTORE'"))
                .isEqualTo("" + versions));
    }
}
