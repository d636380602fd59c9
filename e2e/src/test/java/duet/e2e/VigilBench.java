package duet.e2e;

import static duet.e2e.BenchSite.report;
import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** What it costs to know what is at risk, under the default settings. */
record VigilBench(BenchSite site) {
    void watch() {
        Installation duet = site.duet;
        site.createSmallTables("quiet", Integer.getInteger("duet.tables", 50_000), n -> 10);
        duet.duet("enqueue", "--all").ok();
        await().atMost(Duration.ofHours(1))
                .pollInterval(Duration.ofSeconds(2))
                .during(Duration.ofSeconds(50))
                .until(() -> duet.askState(
                                "select exists (select from task union all select from watched where swept_at is null or since is not null)")
                        .equals("f"));
        site.rest();
        report("the primary's share of one core while nothing changes", "%.1f%%", 100 * site.idleShareOfPrimary());
        try (Db etl = duet.main().run("set lock_timeout = '200ms'")) {
            int reclaimed = 0;
            for (int n = 1; n <= 50; n++) {
                etl.run("delete from quiet.t" + n).run("select pg_sleep(1)").run("vacuum quiet.t" + n);
                reclaimed +=
                        etl.one("select pg_relation_size('quiet.t" + n + "')").equals("0") ? 1 : 0;
                etl.run("truncate quiet.t" + n);
            }
            report("tables that a VACUUM emptied, with no wait of 200 ms for a lock", "%d of 50", reclaimed);
        }
    }

    void point() {
        Installation duet = site.duet;
        site.createSmallTables("s", 6500, n -> 100);
        report("first copy", "%.1f s", site.timeDuet("s.%", true));
        site.rest();
        for (String name : List.of("first", "second")) {
            duet.onMain(IntStream.rangeClosed(1, 65)
                    .mapToObj(n -> "insert into s.t" + 100 * n + " values (0)")
                    .collect(joining(";")));
            report(
                    "a point over 6,500 tables, of which 65 have changed",
                    "%.1f s",
                    BenchSite.time(() -> duet.duet("archive", "point", name).ok()));
        }
    }
}
