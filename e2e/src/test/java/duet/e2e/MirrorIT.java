package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** Greenplum with a host for each segment, and mirrors that take over. */
class MirrorIT {
    @Test
    void mirrorsTakeOverOnEitherSiteBetweenAndDuringJobs() {
        try (Installation duet = new Installation(
                SandboxOptions.of(Engine.GREENPLUM).withHostPerSegment().withMirrors(), true)) {
            duet.startController();
            duet.onMain(
                    "create table t as select g id, md5(g::text) v, repeat('x', 1000) filler from generate_series(1, 10000) g distributed by (id)");
            duet.replicate("public.t");

            // While it is part of the cluster the host is waited for, and its chunks are used when it is back.
            String knownHosts = loseFirstSegmentsHostAfterADump(duet, "away");
            Unchecked.run(() -> Thread.sleep(4000));
            Unchecked.run(() -> Files.writeString(duet.sandbox.knownHosts(), knownHosts));
            duet.awaitDelivery();
            assertThat(duet.log()).doesNotContain("dumped again");

            loseFirstSegmentsHostAfterADump(duet, "gone");
            failOver(duet, "main-seg0", duet.sandbox.main());
            duet.awaitDelivery();
            assertThat(duet.log()).contains("dumped again");
            Unchecked.run(() -> Files.writeString(duet.sandbox.knownHosts(), knownHosts));

            failOver(duet, "reserve-seg0", duet.sandbox.reserve());
            try (Wire.Pause dump = duet.wiring.toMain.pauseBefore(Wire.DUMP);
                    Wire.Pause load = duet.wiring.toReserve.pauseBefore(Wire.LOAD)) {
                duet.onMain("update t set v = 'second'; select duet.enqueue('public.t')");
                dump.awaitReached();
                failOver(duet, "main-seg1", duet.sandbox.main());
                dump.close();
                load.awaitReached();
                failOver(duet, "reserve-seg1", duet.sandbox.reserve());
            }
            duet.assertSettled("public");
        }
    }

    @Test
    void whatWasLoadedFromFilesIsOnTheMirrorsAndALoadNeedsNone() {
        try (Installation duet =
                new Installation(SandboxOptions.of(Engine.GREENPLUM).withMirrors())) {
            duet.startController();
            duet.onMain(
                    "create table c with (appendonly = true, orientation = column, compresstype = zstd) as select g id, md5(g::text) v from generate_series(1, 200000) g distributed by (id);"
                            + " create table r with (appendonly = true) as select * from c distributed randomly; create index on r (id)");
            duet.replicate("public.c", "public.r");
            failOver(duet, "reserve-seg0", duet.sandbox.reserve());
            duet.assertSettled("public");

            // That segment now has no mirror, and the primary's is read from its mirror's files.
            failOver(duet, "main-seg0", duet.sandbox.main());
            duet.onMain("insert into c select * from r where id < 5000; update r set v = upper(v)");
            duet.replicate("public.c", "public.r");
            failOver(duet, "reserve-seg1", duet.sandbox.reserve());
            duet.assertSettled("public");
            assertThat(duet.askState("select message from step where stage = 'BACKUP' and outcome = 'DONE'")
                            .lines())
                    .hasSize(4)
                    .allMatch(way -> way.endsWith(" files."));
        }
    }

    /** Makes the host unreachable by distrusting it, and returns the known hosts as they were. */
    private static String loseFirstSegmentsHostAfterADump(Installation duet, String value) {
        String host = duet.askMain("select hostname from gp_segment_configuration where content = 0 and role = 'p'");
        String knownHosts = Unchecked.get(() -> Files.readString(duet.sandbox.knownHosts()));
        try (Wire.Pause transport = duet.wiring.pauseBeforeTransport("public.t")) {
            duet.onMain("update t set v = '" + value + "'; select duet.enqueue('public.t')");
            transport.awaitReached();
            Unchecked.run(() -> Files.writeString(
                    duet.sandbox.knownHosts(),
                    knownHosts.replace(
                            "[" + host + "]:" + duet.sandbox.server("sshd-main").port(), "nowhere")));
            Victim.MAIN_AGENT.kill(duet);
        }
        duet.awaitError("public.t", "host " + host + " of site main");
        return knownHosts;
    }

    private static void failOver(Installation duet, String segment, Endpoint site) {
        duet.sandbox.server(segment).kill();
        await().atMost(Installation.PATIENCE).ignoreExceptions().until(() -> {
            try (Db db = new Db(site).run("select gp_request_fts_probe_scan()")) {
                return db.one("select preferred_role from gp_segment_configuration where role = 'p' and content = "
                                        + segment.charAt(segment.length() - 1))
                                .equals("m")
                        && !db.rows("select count(*) from gp_dist_random('gp_id')")
                                .isEmpty();
            }
        });
    }
}
