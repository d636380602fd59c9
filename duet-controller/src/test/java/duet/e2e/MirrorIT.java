package duet.e2e;

import static org.awaitility.Awaitility.await;

import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import org.junit.jupiter.api.Test;

/** Greenplum with a host for each segment, and mirrors that take over. */
class MirrorIT {
    @Test
    void mirrorsTakeOverOnEitherSiteBetweenAndDuringJobs() {
        try (Installation duet = new Installation(
                SandboxOptions.of(Engine.GREENPLUM).withHostPerSegment().withMirrors(), true)) {
            duet.startController();
            duet.onMain(
                    "create table t as select g id, md5(g::text) v from generate_series(1, 10000) g distributed by (id)");
            duet.replicate("public.t");

            failOver(duet, "main-seg0", duet.sandbox.main());
            failOver(duet, "reserve-seg0", duet.sandbox.reserve());
            try (Wire.Pause dump = duet.wiring.toMain.pauseBefore(" to program ");
                    Wire.Pause load = duet.wiring.toReserve.pauseBefore(" from program ")) {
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
