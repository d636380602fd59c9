package duet.e2e;

import duet.sandbox.Engine;
import java.util.List;
import java.util.Random;

/**
 * Rebuilds a group of tables in the ways that real ETL does. Every row carries its build's number and row count, so a
 * reader can tell a whole version from anything else.
 */
final class SoakEtl {
    static final List<String> TABLES =
            List.of("soak.heap", "soak.events", "soak.swapped", "soak.keyed", "soak.pair_a", "soak.pair_b");

    /** It adds more rows than it deletes, so that the newest have the highest count. */
    private static final String CHURN = """
            [[set local optimizer = off;]] update soak.keyed set filler = '%1$d' where id %% 199 = %1$d %% 199;
            delete from soak.keyed where id in (select id from soak.keyed where id %% 997 = %1$d %% 997 limit 100);
            insert into soak.keyed select top + g, %1$d, total + 200, '' from (select max(id) top, count(*) total from soak.keyed) t, generate_series(1, 200) g;
            select duet.enqueue('soak.keyed')""";

    private final Installation duet;
    private final Random random;
    private int build;

    SoakEtl(Installation duet, Random random) {
        this.duet = duet;
        this.random = random;
    }

    void createTables() {
        duet.onMain("create schema soak");
        for (String table : TABLES) {
            boolean appendOptimized = table.equals("soak.events") || table.equals("soak.pair_b");
            duet.onMain(duet.dialect("create table " + table
                    + (appendOptimized
                            ? " [[with (appendonly = true, orientation = "
                                    + (table.equals("soak.events") ? "column" : "row") + ")]]"
                            : "")
                    + " as " + rows(1, "1") + " [[distributed by (id)]]"));
        }
        // Large enough for deltas.
        duet.onMain("truncate soak.keyed; insert into soak.keyed " + rows(120_000, "120000")
                + "; alter table soak.keyed add primary key (id)");
        duet.replicate(TABLES.toArray(String[]::new));
    }

    /** One job, in one transaction, or a VACUUM that races the dumps. */
    String nextJob() {
        build++;
        // On Greenplum many are large enough to go as files.
        int count = 1
                + random.nextInt(
                        1 << (duet.engine == Engine.GREENPLUM && random.nextBoolean() ? 18 : random.nextInt(16)));
        String fresh = rows(count, "" + count);
        String job = switch (random.nextInt(10)) {
            case 0 -> "truncate soak.heap; insert into soak.heap " + fresh + "; select duet.enqueue('soak.heap')";
            // ORCA would count once for each new row.
            case 1 ->
                "[[set local optimizer = off;]] insert into soak.events "
                        + rows(count, "(select count(*) from soak.events) + " + count)
                        + "; select duet.enqueue('soak.events')";
            case 2 ->
                "delete from soak.events; insert into soak.events " + fresh
                        + "; insert into duet.queue (table_name) values ('soak.events')";
            case 3 ->
                "create table soak.tmp as select *" + (random.nextBoolean() ? ", 1 as extra" : "") + " from (" + fresh
                        + ") r [[distributed by (id)]];"
                        + " alter table soak.swapped rename to old; alter table soak.tmp rename to swapped; drop table soak.old cascade; select duet.enqueue('soak.swapped')";
            case 4 ->
                "truncate soak.pair_b; insert into soak.pair_b " + fresh
                        + "; truncate soak.pair_a; insert into soak.pair_a " + fresh
                        + "; select duet.enqueue_group(array['soak.pair_a', 'soak.pair_b'])";
            case 5 ->
                "update soak.events set filler = 'changed' where id % 97 = " + build % 97
                        + "; select duet.enqueue('soak.events')";
            case 6 -> "";
            case 7, 8 -> CHURN.formatted(build);
            default -> "select duet.enqueue('" + TABLES.get(random.nextInt(4)) + "')";
        };
        return job.isEmpty()
                ? "vacuum soak.events"
                : duet.dialect("begin; " + job + (random.nextInt(10) == 0 ? "; rollback" : "; commit"));
    }

    private String rows(int count, String total) {
        return "select g as id, " + build + " as build, (" + total
                + ")::bigint as total, md5(g::text) as filler from generate_series(1, " + count + ") g";
    }
}
