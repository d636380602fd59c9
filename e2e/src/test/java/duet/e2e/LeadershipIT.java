package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import duet.sandbox.Endpoint;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The truth is in the sites, so neither a second controller nor a lost state database costs anything but history. */
class LeadershipIT extends OnBothEngines {
    @BeforeEach
    void createTables() {
        duet.onMain(sql("create table @.a as select 1 id; create table @.b as select 1 id"));
        duet.replicate(table("a"), table("b"));
    }

    @Test
    @Tag("long")
    void aSecondControllerTakesOverFromAFrozenOneWhoseOldLoadThenChangesNothing() {
        int logged = duet.log().length();
        Process second = duet.startController();
        duet.eventually(() -> assertThat(duet.log().substring(logged)).contains("waiting to take over"));
        try (Wire.Pause commit = duet.wiring.toReserve.pauseBefore(Wire.LOAD, "commit")) {
            duet.onMain(sql("update @.a set id = 2; select duet.enqueue('@.a')"));
            commit.awaitReached();
            Victim.CONTROLLER.freezeDuring(duet, () -> {
                duet.onMain(sql("update @.a set id = 3; select duet.enqueue('@.a')"));
                duet.awaitDelivery();
                assertThat(duet.askState("select pid from controller")).isEqualTo("" + second.pid());
                commit.close();
            });
        }
        duet.eventually(() -> assertThat(duet.log().substring(logged).split("waiting to take over", -1))
                .hasSize(3));
        duet.assertSettled(schema);
        duet.stopControllers();
    }

    @Test
    void afterTheStateIsWipedNothingIsLostAndNothingIsDumpedAgain() {
        duet.wiring.link.cut();
        duet.onMain(sql("update @.a set id = 2; select duet.enqueue('@.a')"));
        duet.awaitError(table("a"), "Duet keeps trying");
        duet.eventually(() -> assertThat(archivedVersions()).isEqualTo(3));
        try (Db state = new Db(duet.sandbox.state())) {
            state.run("drop schema duet_state cascade");
        }
        duet.wiring.mend();
        duet.eventually(
                () -> assertThat(duet.askReserve(sql("select id from @.a"))).isEqualTo("2"));
        duet.assertSettled(schema);
        assertThat(archivedVersions()).isEqualTo(3);
    }

    @Test
    @Tag("long")
    void anOldCopyOfTheStateBringsNothingBackAndRepeatsNothing() {
        duet.wiring.link.cut();
        duet.onMain(sql("update @.a set id = 2; select duet.enqueue('@.a')"));
        duet.awaitError(table("a"), "Duet keeps trying");
        Path copy = duet.sandbox.dir().resolve("state.sql");
        runOnState("pg_dump", "--clean", "-f", copy.toString());
        duet.wiring.mend();
        duet.onMain(sql("update @.a set id = 3; select duet.enqueue('@.a')"));
        duet.assertSettled(schema);
        long archived = archivedVersions();

        duet.stopControllers();
        runOnState("psql", "-q", "-f", copy.toString());
        duet.onMain(sql("update @.b set id = 4; select duet.enqueue('@.b')"));
        duet.startController();
        duet.assertSettled(schema);
        assertThat(archivedVersions()).isEqualTo(archived + 1);
    }

    @Test
    void aVersionOfAnOlderEpochIsRefused() {
        try (Wire.Pause load = duet.wiring.toReserve.pauseBefore("lock duet.site")) {
            duet.onMain(sql("update @.a set id = 2; select duet.enqueue('@.a')"));
            load.awaitReached();
            duet.onReserve("update duet.site set epoch = epoch + 1");
        }
        duet.eventually(() -> assertThat(duet.log()).contains("epoch 2"));
        assertThat(duet.askReserve(sql("select id from @.a"))).isEqualTo("1");
        discardInstallation();
    }

    @Test
    void sitesThatWereNotYetGivenTheIdTakeTheOneThatAllElseHas() {
        String id = duet.askMain("select id from duet.installation");
        duet.stopControllers();
        String secondFormat =
                "drop table duet.installation, duet.follow_ups, duet.signals, duet.runs, duet.databases cascade; alter table duet.outstanding drop watch; update duet.site set format = 2";
        duet.onMain(secondFormat);
        duet.onReserve(secondFormat);
        duet.onMain(sql("update @.a set id = 2; select duet.enqueue('@.a')"));
        duet.startController();

        duet.assertSettled(schema);
        assertThat(duet.askReserve("select id from duet.installation")).isEqualTo(id);
    }

    private long archivedVersions() {
        return Oracle.manifests(duet.sandbox.archive()).stream()
                .filter(manifest -> manifest.toString().contains("\"" + schema + "."))
                .count();
    }

    private void runOnState(String program, String... arguments) {
        Endpoint state = duet.sandbox.state();
        ProcessBuilder command = new ProcessBuilder(
                Lists.asList(state.bin().resolve(program).toString(), "--dbname=" + state.url(), arguments));
        command.environment().putAll(state.environment());
        Cli.run(command).ok();
    }
}
