package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import duet.operations.deep.Script;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** It repeats the table scenarios, which take minutes. */
@Tag("long")
class DeepCheckIT {
    @ParameterizedTest
    @EnumSource(Engine.class)
    void itReportsEachScenarioAndLeavesNothingBehind(Engine engine) {
        try (Installation duet = new Installation(SandboxOptions.of(engine).withSegments(2, 3))) {
            duet.configure(text -> text + "tables: {exclude: ['s.*']}\n");
            duet.onMain("create database duet_check_0123456789abcdef");
            String report = Cli.run(Cli.command(duet.sandbox.configFile(), "check", "--deep"), 20)
                    .ok();
            Script.all().stream()
                    .filter(script ->
                            !script.stepsOn(engine == Engine.GREENPLUM).isEmpty())
                    .forEach(script -> assertThat(report).containsPattern("ok +scenario " + script.name() + ":"));
            for (Endpoint site : List.of(duet.sandbox.main(), duet.sandbox.reserve())) {
                assertThat(Disaster.ask(site, "select datname from pg_database where datname ~ 'duet'"))
                        .isEmpty();
            }
            assertThat(duet.askState("select nspname from pg_namespace where nspname ~ 'duet'"))
                    .isEqualTo("duet_state");
        }
    }

    @Test
    void aStandbyThatChangesRowsIsFoundOut() {
        try (Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL), true);
                Wire.Pause load = duet.wiring.toReserve.pauseBefore("md5(row(whole.*)")) {
            CompletableFuture<Cli.Result> check = CompletableFuture.supplyAsync(
                    () -> Cli.run(Cli.command(duet.sandbox.configFile(), "check", "--deep"), 20));
            load.awaitReached();
            Endpoint scratch = duet.sandbox
                    .reserve()
                    .in(duet.askReserve("select datname from pg_database where datname ~ 'duet'"));
            try (Db db = new Db(scratch).run("set default_transaction_read_only = off")) {
                db.run(
                        db.one(
                                "select format('delete from %s;', oid::regclass) from pg_class where relkind = 'r' and relnamespace not in (select oid from pg_namespace where nspname ~ '^(pg_|duet|information_schema)')"));
            }
            load.close();
            assertThat(check.join().status()).isEqualTo(1);
            assertThat(check.join().out())
                    .containsPattern("FAILED +scenario values-and-names")
                    .containsPattern("ok +scenario swaps");
        }
    }
}
