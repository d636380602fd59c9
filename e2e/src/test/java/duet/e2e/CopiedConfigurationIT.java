package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A configuration is copied and only the database's name is changed. Each thing that it then shares is refused in turn. */
@Tag("long")
class CopiedConfigurationIT {
    private static final String OTHERS = "belongs to another installation";

    @Test
    void nothingOfAnotherInstallationIsUsedUntilItIsAdopted() {
        try (Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL))) {
            duet.onMain("create table t as select 1 id");
            duet.startController();
            duet.replicate("public.t");
            duet.onMain("create database risk");
            duet.onReserve("create database risk");
            Disaster.run(duet.sandbox.state(), "create database risk_state");
            String own = Unchecked.get(() -> Files.readString(duet.sandbox.configFile()));
            String mainOnly = Installation.withDatabase(own, duet.sandbox.main(), "risk");
            String sites = Installation.withDatabase(mainOnly, duet.sandbox.reserve(), "risk");
            String state = Installation.withDatabase(sites, duet.sandbox.state(), "risk_state");
            String spools = state.replace(
                            duet.sandbox.main().spool().toString(),
                            duet.sandbox.main().spool() + "2")
                    .replace(
                            duet.sandbox.reserve().spool().toString(),
                            duet.sandbox.reserve().spool() + "2");

            assertRefused(run(duet, mainOnly, "init"), "site reserve " + OTHERS);
            for (String command : List.of("init", "run", "pause")) {
                assertRefused(run(duet, sites, command), "the state database " + OTHERS, "new, empty state database");
            }
            assertThat(duet.askState("select count(*) from pause")).isEqualTo("0");
            assertRefused(run(duet, state, "init"), "the spool", OTHERS);
            assertRefused(run(duet, spools, "init"), "the archive", OTHERS, "--adopt");
            assertThat(run(duet, sites, "check").out())
                    .contains("Duet is not installed", "the state database " + OTHERS, "of site main " + OTHERS);

            String restore = "archive restore public.t --to main --yes";
            assertRefused(run(duet, spools, restore), OTHERS, "--foreign");
            assertThat(run(duet, spools, restore + " --foreign").ok()).contains("Restored 1 table");

            run(duet, spools, "init --adopt").ok();
            assertRefused(duet.duet(restore.split(" ")), OTHERS);
            duet.enqueue("public.t");
            duet.awaitError("public.t", OTHERS);
            duet.duet("init", "--adopt").ok();
            duet.awaitDelivery();
            // Both have an id now.
            assertRefused(run(duet, mainOnly, "verify"), OTHERS);
        }
    }

    private static Cli.Result run(Installation duet, String configuration, String command) {
        Path file = duet.sandbox.configFile().resolveSibling("copy.yaml");
        Unchecked.run(() -> Files.writeString(file, configuration));
        return Cli.run(Cli.command(file, command.split(" ")));
    }

    private static void assertRefused(Cli.Result result, String... words) {
        assertThat(result.err()).contains(words);
        assertThat(result.status()).isEqualTo(2);
    }
}
