package duet.e2e;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An append-optimized table of random make, and random things that happen to it. */
final class RandomTable {
    /** Each type with a value that depends on the number g. */
    private static final List<List<String>> TYPES = Stream.of(
                    "bool | g % 3 = 0",
                    "int2 | g % 1000",
                    "int4 | g / 50",
                    "int8 | g * 1000003::int8",
                    "float4 | g / 7.0",
                    "float8 | 1 / (g + 0.1)::float8",
                    "numeric | g * 1e-9",
                    "numeric(12,2) | g / 3.0",
                    "money | g",
                    "text | repeat(md5(g::text), g % 7)",
                    "varchar(40) | E'a\\t\\\\\\n' || g % 5",
                    "char(3) | (g % 99)::text",
                    "\"char\" | chr(65 + g % 20)",
                    "name | 'n' || g",
                    "bytea | decode(md5(g::text), 'hex')",
                    "date | date '2020-01-01' + g / 20",
                    "time | time '00:00' + g * interval '1.001 s'",
                    "timetz | timetz '01:00+03' + g * interval '1 s'",
                    "timestamp | timestamp '2020-01-01' + g * interval '1.5 s'",
                    "timestamptz | timestamptz '2020-01-01 00:00+00' + g * interval '1 h'",
                    "interval | g * interval '1 day 1 s'",
                    "uuid | md5(g::text)",
                    "inet | inet '10.0.0.0' + g",
                    "macaddr | substr(md5(g::text), 1, 12)",
                    "bit(9) | g",
                    "jsonb | '{\"k\": [' || g || ', null]}'",
                    "point | point(g / 3.0, 1)",
                    "int8[] | array[g, null, 1]",
                    "text[] | array[g::text, '']",
                    "int4range | int4range(g, g + 5)",
                    "tsvector | 'a' || g || ' b'",
                    "@.mood | (array['low', 'it''s ok', 'high'])[1 + g % 3]",
                    "@.temper | (array['low', 'high'])[1 + g % 2]",
                    "@.code | 'c' || g % 10",
                    "@.quantity | g / 10")
            .map(line -> List.of(line.split(" \\| ")))
            .toList();

    private static final List<String> COMPRESSIONS = List.of(
            "compresstype = none",
            "compresstype = zlib, compresslevel = 3",
            "compresstype = zstd, blocksize = 8192",
            "compresstype = zstd, blocksize = 2097152",
            "compresstype = rle_type",
            "compresstype = rle_type, compresslevel = 2");
    static final String USER_TYPES =
            "create type @.mood as enum ('low', 'it''s ok', 'high'); create domain @.temper as @.mood;"
                    + " create domain @.code as varchar(5) check (value <> ''); create domain @.quantity as int";

    final String name;
    private final Random random;
    private final boolean columnar;
    private final boolean partitioned;
    private final Map<String, List<String>> columns = new LinkedHashMap<>();
    private int lastColumn;
    private int lastRow;

    RandomTable(String name, Random random) {
        this.name = name;
        this.random = random;
        columnar = random.nextBoolean();
        partitioned = random.nextInt(4) == 0;
    }

    String create() {
        String definition = IntStream.rangeClosed(0, random.nextInt(9))
                .mapToObj(any -> ", " + newColumn())
                .collect(joining());
        List<String> policies =
                new ArrayList<>(List.of("by (id)", "by (id)", "by (id cdbhash_int4_ops)", "by (mood)", "randomly"));
        if (!partitioned) {
            policies.add("replicated");
        }
        return "create table " + name + " (id int, k int, mood @.mood" + definition
                + ") with (appendonly = true, orientation = "
                + (columnar ? "column, " : "row, ") + compression() + ") distributed " + pick(policies)
                + (partitioned ? " partition by range (k) (start (0) end (3) every (1))" : "")
                + (random.nextInt(3) == 0 ? "; create index on " + name + " (id)" : "") + "; "
                + insert(2000 + random.nextInt(70_000));
    }

    /** Statements for one session. Two that begin with BEGIN are for two writers at once. */
    List<String> next() {
        int some = 20 + random.nextInt(200);
        return switch (random.nextInt(16)) {
            case 0, 1, 2 -> List.of(insert(1 + random.nextInt(3000)));
            case 3 -> List.of("begin; " + insert(500), "begin; " + insert(700));
            case 4 -> List.of(insert(900) + "; rollback; " + insert(10));
            case 5, 6 -> List.of("delete from " + name + " where id % " + some + " = 3");
            case 7 ->
                List.of("delete from " + name + " where id between " + random.nextInt(lastRow) + " and "
                        + random.nextInt(lastRow));
            case 8 ->
                List.of("update " + name + " set " + pick(List.copyOf(columns.keySet())) + " = null where id % " + some
                        + " = 1");
            case 9 ->
                List.of("insert into %1$s select * from %1$s where id %% %2$d = 0; ".formatted(name, some) + insert(50)
                        + "; delete from " + name + " where id = " + lastRow);
            case 10 -> List.of("delete from " + name + " where id % 3 = 0", "vacuum " + name, insert(4000));
            case 11 -> List.of("vacuum " + name);
            case 12 ->
                List.of(
                        "alter table " + name + " add " + newColumn().replaceFirst("( encoding|$)", " default null$1"),
                        insert(300));
            case 13 -> List.of(columns.size() > 1 ? dropColumn() : "select 1", insert(300));
            case 14 -> List.of("truncate " + name + "; " + insert(random.nextInt(2) * 3000));
            default -> List.of("select 1");
        };
    }

    private String insert(int rows) {
        lastRow += rows;
        return "insert into " + name + " select g, g % 3, (array['low', 'high'])[1 + g % 2]::@.mood"
                + columns.values().stream()
                        .map(type -> ", case when g %% %d <> 0 then (%s)::%s end"
                                .formatted(2 + random.nextInt(30), type.get(1), type.get(0)))
                        .collect(joining())
                + " from generate_series(" + (lastRow - rows + 1) + ", " + lastRow + ") g";
    }

    private String newColumn() {
        List<String> type = pick(TYPES);
        columns.put("c" + ++lastColumn, type);
        return "c" + lastColumn + " " + type.get(0)
                + (columnar && !partitioned && random.nextBoolean() ? " encoding (" + compression() + ")" : "");
    }

    private String dropColumn() {
        String column = pick(List.copyOf(columns.keySet()));
        columns.remove(column);
        return "alter table " + name + " drop " + column;
    }

    private String compression() {
        return pick(COMPRESSIONS.subList(0, columnar ? COMPRESSIONS.size() : 4));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
