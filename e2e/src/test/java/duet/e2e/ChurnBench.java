package duet.e2e;

import static duet.e2e.BenchSite.median;
import static duet.e2e.BenchSite.report;

import com.google.common.collect.ImmutableMap;
import duet.sandbox.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Times a large heap's deltas against its full copy. Each round changes rows all over the table. */
final class ChurnBench {
    private static final String TABLE = "churn.accounts";

    /** Takes the shares of the rows to update and to delete, and how many to add. */
    private static final String ETL = """
            update churn.accounts set balance = balance + 1, touched = now() where random() < %f;
            delete from churn.accounts where random() < %f;
            insert into churn.accounts (id, holder, contact, tier, balance, opened)
            select top + n, md5((top + n)::text), left(md5(random()::text), 12) || '@example.org', 'AA', 0, now()
            from (select max(id) as top from churn.accounts) m, generate_series(1, %d) n""";

    private final BenchSite site;
    private final Installation duet;
    private final int rounds;

    ChurnBench(BenchSite site, int rounds) {
        this.site = site;
        this.duet = site.duet;
        this.rounds = rounds;
    }

    /** 1% of the rows: 0.6% updated, 0.1% deleted and 0.3% new. */
    void run() {
        site.load("churn");
        compare(4_000_000, 0.01, true);
    }

    /** The same number of changed rows in a table and in one of ten times its size. */
    void scale() {
        for (int rows : List.of(1_000_000, 10_000_000)) {
            create(rows, script -> script);
            site.timeDuet(TABLE, true);
            change(rows, 40_000.0 / rows);
            double seconds = site.timeDuet(TABLE, false);
            report("40,000 changes among " + rows + " rows", "%d kB, %.2f s", site.lastRunsBytes() >> 10, seconds);
            site.assertArrived("churn");
        }
    }

    void shapes() {
        int rows = 1_000_000;
        Map<String, UnaryOperator<String>> shapes = ImmutableMap.of(
                "a text key", script -> script.replace("(id)", "(holder)"),
                "a composite key", script -> script.replace("key (id)", "key (id, tier, opened)"),
                "a toasted column",
                        script -> script.replace(
                                "|| ' Avenue'",
                                "|| case when n % 20 = 0 then (select string_agg(md5(n || '.' || g), '') from generate_series(1, 200) g) else '' end"));
        shapes.forEach((name, edit) -> {
            System.out.println(name + ":");
            create(rows, edit);
            compare(rows, 0.01, false);
        });
        for (int percent : List.of(10, 30)) {
            System.out.println(percent + "% changed:");
            create(rows, script -> script);
            compare(rows, percent / 100.0, false);
        }
    }

    private void create(int rows, UnaryOperator<String> edit) {
        duet.onMain("drop schema if exists churn cascade;"
                + edit.apply(site.script("churn").replace("4000000", "" + rows)));
    }

    private void change(int rows, double share) {
        duet.onMain(String.format(Locale.ROOT, ETL, 0.6 * share, 0.1 * share, Math.round(0.3 * share * rows)));
        site.rest();
    }

    private void compare(int rows, double share, boolean withRival) {
        site.timeDuet(TABLE, true);
        Ratio toFull = new Ratio();
        Ratio toRival = new Ratio();
        Ratio fullToRival = new Ratio();
        List<Double> bytes = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            change(rows, share);
            double delta = site.timeDuet(TABLE, false);
            long deltaBytes = site.lastRunsBytes();
            if (round == rounds - 1) {
                site.check("churn");
            }
            site.rest();
            double full = site.timeDuet(TABLE, true);
            toFull.add(delta, full);
            bytes.add(100.0 * deltaBytes / site.lastRunsBytes());
            if (withRival && duet.engine == Engine.POSTGRESQL) {
                site.rest();
                double rival = timeDumpAndRestore();
                toRival.add(delta, rival);
                fullToRival.add(full, rival);
            }
        }
        report("a delta, to a full copy", "%s, and %.1f%% of its bytes", toFull, median(bytes));
        if (withRival && duet.engine == Engine.POSTGRESQL) {
            report("a delta, to pg_dump | pg_restore", "%s", toRival);
            report("a full copy, to pg_dump | pg_restore", "%s", fullToRival);
        }
        site.check("churn");
    }

    private double timeDumpAndRestore() {
        duet.onReserve("create database rival");
        double seconds = BenchSite.time(() -> Cli.run(new ProcessBuilder(
                                "sh",
                                "-ec",
                                ". ./env; pg_dump -Fc -Z0 -n churn $MAIN_URL | pg_restore --exit-on-error -d ${RESERVE_URL%/*}/rival")
                        .directory(duet.sandbox.dir().toFile()))
                .ok());
        duet.onReserve("drop database rival");
        return seconds;
    }
}
