package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

/** Times pgcopydb, from a database of the primary's that holds only one schema into an empty one of the standby's. */
final class Pgcopydb {
    private final Installation duet;

    Pgcopydb(Installation duet, String schema) {
        this.duet = duet;
        duet.onMain("create database rival");
        sh("pg_dump -n " + schema
                + " $MAIN_URL | psql -q -v ON_ERROR_STOP=1 $SOURCE; psql -qc 'vacuum analyze' -c checkpoint $SOURCE");
    }

    double time() {
        duet.onReserve("create database rival");
        // When it fails, it ends its whole process group.
        double seconds = BenchSite.time(
                () -> sh("setsid --wait pgcopydb clone --restart --dir rival --source $SOURCE --target $TARGET"));
        String rows = "pg_dump --data-only $%s | grep -v '^.[a-z]*restrict' | md5sum";
        assertThat(sh(rows.formatted("TARGET"))).isEqualTo(sh(rows.formatted("SOURCE")));
        duet.onReserve("drop database rival");
        return seconds;
    }

    private String sh(String script) {
        return Cli.run(new ProcessBuilder(
                                "sh",
                                "-ec",
                                ". ./env; SOURCE=${MAIN_URL%/*}/rival TARGET=${RESERVE_URL%/*}/rival; " + script)
                        .directory(duet.sandbox.dir().toFile()))
                .ok();
    }
}
