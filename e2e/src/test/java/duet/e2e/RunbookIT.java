package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import duet.sandbox.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands of docs/failover.md as they are written, in their order. Only the answer to each question is added. */
@Tag("long")
class RunbookIT {

    @Test
    void everyCommandOfTheRunbookWorks(@TempDir Path reports) throws IOException {
        List<String> commands = Files.readAllLines(Path.of("../docs/failover.md")).stream()
                .filter(line -> line.startsWith("duet "))
                .map(line -> line.replaceFirst(" +#.*", ""))
                .toList();
        assertThat(commands).hasSizeGreaterThan(5);
        try (Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL))) {
            duet.startController();
            duet.onMain("create schema mart; create table mart.sales as select generate_series(1, 100) id");
            duet.replicate("mart.sales");
            for (String command : commands) {
                if (command.matches("duet failover .*--dry-run")) {
                    Disaster.serversOf(duet, "main").forEach(ServerProcess::stop);
                } else if (command.matches("duet rejoin .*--dry-run")) {
                    Lists.reverse(Disaster.serversOf(duet, "main")).forEach(ServerProcess::start);
                }
                String answer = command.matches("duet (failover|switchover|rejoin) .*(?<!--dry-run)") ? " --yes" : "";
                String[] words = (command.substring("duet ".length()) + answer).split(" ");
                Cli.Result result =
                        Cli.run(Cli.command(duet.sandbox.configFile(), words).directory(reports.toFile()));
                assertThat(result.status())
                        .as("%s%n%s%s", command, result.out(), result.err())
                        .isZero();
            }
            assertThat(duet.askMain("select role, epoch from duet.site")).isEqualTo("primary|3");
            Oracle.assertSame(duet.sandbox.main(), duet.sandbox.reserve());
            assertThat(reports.toFile().listFiles())
                    .singleElement(InstanceOfAssertFactories.FILE)
                    .content()
                    .contains("Duet drill: READY", "mart.sales on reserve", "100 rows of version");

            duet.onReserve("delete from mart.sales where id = 1");
            Cli.Result spoiled = duet.duet("drill", "--reports", reports.toString());
            assertThat(spoiled.status()).isEqualTo(3);
            assertThat(spoiled.out()).contains("NOT READY", "changed on the standby: mart.sales");
        }
    }
}
