package duet.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random append-optimized tables and histories, sent as files. -Dduet.seed and -Dduet.rounds vary them. */
class RandomFilesIT {
    @ParameterizedTest(name = "from {0} segments to {1}")
    @CsvSource({"2, 2", "3, 2", "2, 3"})
    void bothSitesAndTheArchiveAgreeAfterEveryRound(int main, int reserve) {
        long seed = Long.getLong("duet.seed", 16) + 10L * main + reserve;
        Random random = new Random(seed);
        try (Installation duet =
                new Installation(SandboxOptions.of(Engine.GREENPLUM).withSegments(main, reserve))) {
            duet.configure(text -> text + Installation.AS_IF_LARGE);
            duet.startController();
            List<RandomTable> tables = IntStream.range(0, 10)
                    .mapToObj(n -> new RandomTable("public.t" + n, random))
                    .toList();
            duet.onMain(inPublic(RandomTable.USER_TYPES));
            duet.duet("sync-schema").ok();
            List<String> steps =
                    new ArrayList<>(tables.stream().map(RandomTable::create).toList());
            steps.forEach(step -> duet.onMain(inPublic(step)));
            for (int round = 0; round <= Integer.getInteger("duet.rounds", 12); round++) {
                duet.replicate(tables.stream().map(table -> table.name).toArray(String[]::new));
                assertThat(Oracle.contents(duet.sandbox.reserve(), "public"))
                        .as("seed %d, round %d: %s", seed, round, steps)
                        .isEqualTo(Oracle.contents(duet.sandbox.main(), "public"));
                steps.clear();
                tables.forEach(table -> steps.addAll(play(duet, table.next())));
            }
            duet.replicate(tables.stream().map(table -> table.name).toArray(String[]::new));
            duet.assertSettled("public");
            assertThat(duet.askState("select message from step where message is not null and message !~ '55P03'")
                            .lines())
                    .allMatch(line -> line.endsWith("files.") && !line.contains("as rows"))
                    .anyMatch(line -> line.contains("as the tails"))
                    .anyMatch(line -> line.contains("as deleted rows"));
            tables.forEach(table -> assertIsANormalTable(duet, table.name));
        }
    }

    private static List<String> play(Installation duet, List<String> statements) {
        List<Db> writers = new ArrayList<>();
        for (String statement : statements) {
            Db db = duet.main().run("set client_min_messages = error").run(inPublic(statement));
            writers.add(db);
        }
        writers.forEach(db -> db.run("commit").close());
        return statements;
    }

    /** A look-up by the key goes to one segment, and so misses a row that is on another. */
    private static void assertIsANormalTable(Installation duet, String table) {
        List<String> seen = new ArrayList<>();
        for (Db db : List.of(duet.main(), duet.reserve())) {
            try (db) {
                db.run("set default_transaction_read_only = off; set optimizer = off; set enable_seqscan = off");
                db.run("insert into " + table + " (id, k, mood) values (7, 1, 'low'); update " + table
                                + " set k = k where id < 50")
                        .run("vacuum " + table);
                seen.add(Stream.of("id = 7", "id = 1004", "id = 1501", "mood = 'low'", "mood = 'high'")
                        .map(key -> db.one("select count(*), sum(id) from " + table + " where " + key))
                        .collect(joining(", ")));
            }
        }
        assertThat(seen.get(1)).as(table).isEqualTo(seen.get(0));
    }

    private static String inPublic(String sql) {
        return sql.replace("@.", "public.");
    }
}
