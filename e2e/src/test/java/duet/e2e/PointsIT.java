package duet.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A restore point is one snapshot of the whole database. */
@ParameterizedClass(name = "{0}")
@EnumSource(Engine.class)
class PointsIT {
    /** More than a point locks at once. */
    private static final int ACCOUNTS = 210;

    private static final String TOTAL = IntStream.range(0, ACCOUNTS)
            .mapToObj(n -> "select amount from bank.a" + n)
            .collect(joining(" union all ", "select sum(amount) from (", ") a"));

    @Parameter
    Engine engine;

    @Test
    void atEveryPointTheTotalIsTheSameAndAFailoverGoesBackToOne() {
        try (Installation duet = new Installation(SandboxOptions.of(engine))) {
            duet.onMain("create schema bank; create table bank.calm as select 1 id;"
                    + IntStream.range(0, ACCOUNTS)
                            .mapToObj(n -> "create table bank.a" + n + " as select 100 amount")
                            .collect(joining(";")));
            duet.onMain("create view bank.shown as select * from bank.a0");
            duet.startController();
            duet.duet("enqueue", "--all", "--wait").ok();
            AtomicBoolean stop = new AtomicBoolean();
            CompletableFuture<Void> transfers = CompletableFuture.runAsync(() -> transfer(duet, stop));
            try {
                duet.duet("archive", "point", "first").ok();
                duet.onMain("select duet.enqueue_point('second')");
                duet.eventually(() -> assertThat(duet.askMain("select count(*) from duet.signals"))
                        .isEqualTo("0"));
                duet.replicate("bank.a0");
                duet.replicate("bank.a99");
            } finally {
                stop.set(true);
            }
            transfers.join();
            duet.stopControllers();

            String calm = Disaster.rowVersions(duet.sandbox.reserve(), "bank.calm");
            assertThat(duet.duet("failover", "--to", "reserve", "--point", "latest", "--yes")
                            .ok())
                    .contains("Back to restore point second");
            assertThat(duet.askReserve(TOTAL)).isEqualTo("" + 100 * ACCOUNTS);
            assertThat(Disaster.rowVersions(duet.sandbox.reserve(), "bank.calm"))
                    .isEqualTo(calm);
            long second = Long.parseLong(duet.askReserve("select sum(amount) from bank.a0"));

            duet.duet("archive", "restore", "--all", "--point", "first", "--to", "reserve", "--yes", "--no-archive")
                    .ok();
            assertThat(duet.askReserve(TOTAL)).isEqualTo("" + 100 * ACCOUNTS);
            assertThat(Long.parseLong(duet.askReserve("select sum(amount) from bank.a0")))
                    .isStrictlyBetween(second, 100L);
        }
    }

    /** From the table that a point reads first to those that it reads last. */
    private static void transfer(Installation duet, AtomicBoolean stop) {
        try (Db db = duet.main()) {
            for (int n = 0; !stop.get(); n++) {
                db.run("insert into bank.a0 values (-1); insert into bank.a" + (90 + n % 10)
                        + " values (1); select pg_sleep(0.01)");
            }
        }
    }
}
