package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a new user does first, through the launcher. */
@Tag("long")
class FirstStepsIT {
    private static final String DUET =
            Path.of("../bin/duet").toAbsolutePath().normalize().toString();

    @Test
    void aSandboxWorksFromItsEnvFileTheDryRunsSqlInstallsDuetAndATerminalGetsAProgressBar(@TempDir Path dir) {
        Cli.run(Cli.command(dir, "sandbox", "up", dir.toString())).ok();
        try {
            String output = Cli.run(new ProcessBuilder("sh", "-ec", """
                    . "$1/env"
                    psql "$RESERVE_URL" -qc 'set default_transaction_read_only = off' -c 'drop schema duet cascade'
                    "$0" init --dry-run > "$1/init.sql"
                    psql "$RESERVE_URL" -Atc "select 'installed: ' || count(*) from pg_namespace where nspname = 'duet'"
                    PGOPTIONS='-c default_transaction_read_only=off' psql "$RESERVE_URL" -q -v ON_ERROR_STOP=1 -f "$1/init.sql"
                    "$0" run >/dev/null 2>&1 &
                    trap "kill $!" EXIT
                    psql "$MAIN_URL" -qc 'create table t as select 42 id'
                    script -qec "'$0' enqueue public.t --wait --timeout 60s" /dev/null
                    psql "$RESERVE_URL" -Atc "select 'arrived: ' || id from t"
                    """, DUET, dir.toString()))
                    .ok();
            assertThat(output).contains("installed: 0", "-----] 0 of 1 requests", "arrived: 42");
        } finally {
            Cli.run(Cli.command(dir, "sandbox", "down", dir.toString())).ok();
        }
        assertThat(ProcessHandle.allProcesses()
                        .map(process -> process.info().commandLine().orElse("")))
                .noneMatch(line -> line.contains(dir.toString()));
    }
}
