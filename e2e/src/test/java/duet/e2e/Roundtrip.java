package duet.e2e;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multiset;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Seeds a standby from whatever a folder of SQL files leaves behind, and has the oracle judge each table. */
final class Roundtrip {
    enum Verdict {
        EXACT,
        REFUSED_BY_NAME,
        FAILED,
        DIFFERENT
    }

    /** The reason is empty for an exact table. */
    record Result(Verdict verdict, String reason) {}

    private final Installation duet;

    Roundtrip(Installation duet) {
        this.duet = duet;
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Map<String, Result> results;
        SandboxOptions options = SandboxOptions.of(Engine.valueOf(arguments[0].toUpperCase(Locale.ROOT)));
        try (Installation duet = new Installation(
                options.engine() == Engine.POSTGRESQL
                        ? NewerRelease.bin().map(options::withReserveBin).orElse(options)
                        : options)) {
            results = new Roundtrip(duet).run(Path.of(arguments[1]));
        }
        Multiset<Verdict> counts = EnumMultiset.create(Verdict.class);
        results.forEach((table, result) -> {
            counts.add(result.verdict());
            if (result.verdict() != Verdict.EXACT) {
                System.out.println(words(result.verdict()) + "  " + table + "  " + result.reason());
            }
        });
        System.out.println(results.size() + " tables: "
                + Stream.of(Verdict.values())
                        .map(verdict -> counts.count(verdict) + " " + words(verdict))
                        .collect(joining(", ")));
        System.exit(results.isEmpty() || counts.contains(Verdict.FAILED) || counts.contains(Verdict.DIFFERENT) ? 1 : 0);
    }

    Map<String, Result> run(Path folder) throws IOException, InterruptedException {
        List<String> leftOut = SqlFolder.feed(
                folder,
                duet.sandbox.main(),
                Files.createDirectories(duet.sandbox.dir().resolve("roundtrip")));
        if (!leftOut.isEmpty()) {
            System.err.println(
                    "Left out, since they start programs or reach other hosts: " + String.join(" ", leftOut));
        }
        duet.stopControllers();
        duet.configure(text -> text.replace(Installation.QUICK, ""));
        duet.startController();
        duet.duet("enqueue", "--all");
        awaitRest();
        System.err.println(duet.duet("sync-schema")
                .out()
                .lines()
                .filter(line -> line.contains("FAILED: "))
                .collect(joining("\n")));
        awaitRest();
        return judge();
    }

    /** Loads make requests of their own, so it looks twice. */
    private void awaitRest() {
        await().atMost(Duration.ofHours(2))
                .pollInterval(Duration.ofMillis(500))
                .during(Duration.ofSeconds(2))
                .until(() -> duet.askState("select count(*) from task where state <> 'FAILED'")
                        .equals("0"));
    }

    Map<String, Result> judge() {
        ListMultimap<String, String> expected = describe(duet.sandbox.main());
        ListMultimap<String, String> found = describe(duet.sandbox.reserve());
        Map<String, Result> failures = failures();
        Map<String, String> verified = new HashMap<>();
        duet.duet("verify", "--json")
                .json()
                .forEach(finding -> verified.put(
                        spelled(finding.get("table").asText()),
                        finding.get("kind").asText() + " "
                                + finding.get("detail").asText()));
        Map<String, Result> results = new TreeMap<>();
        for (String table : expected.keySet()) {
            List<String> lacking = new ArrayList<>(expected.get(table));
            lacking.removeAll(Set.copyOf(found.get(table)));
            List<String> surplus = new ArrayList<>(found.get(table));
            surplus.removeAll(Set.copyOf(expected.get(table)));
            String said = verified.getOrDefault(spelled(table), "nothing");
            Result result = new Result(Verdict.EXACT, "");
            if (!lacking.isEmpty() || !surplus.isEmpty()) {
                result = new Result(
                        Verdict.DIFFERENT,
                        "only on the primary: " + Iterables.limit(lacking, 2) + ", only on the standby: "
                                + Iterables.limit(surplus, 2) + ", and verify says: " + said);
            } else if (!said.startsWith("same")) {
                result = new Result(Verdict.DIFFERENT, "it is exact, but verify says: " + said);
            }
            results.put(
                    table, result.verdict() == Verdict.EXACT ? result : failures.getOrDefault(spelled(table), result));
        }
        return results;
    }

    private Map<String, Result> failures() {
        Map<String, Result> failures = new HashMap<>();
        try (Db state = new Db(duet.sandbox.state())) {
            for (List<String> task : state.cells(
                    "select unnest(tables), problem, error from duet_state.task where state = 'FAILED' order by cardinality(tables) desc")) {
                boolean named = task.get(1).equals("REFUSED") && task.get(2).contains(task.get(0));
                failures.put(
                        spelled(task.get(0)),
                        new Result(named ? Verdict.REFUSED_BY_NAME : Verdict.FAILED, task.get(2)));
            }
        }
        return failures;
    }

    /** Each table's catalog rows and a hash of each of its leaves' rows. Views are no tables. */
    private ListMultimap<String, String> describe(Endpoint site) {
        boolean oneRelease =
                duet.sandbox.main().bin().equals(duet.sandbox.reserve().bin());
        ListMultimap<String, String> lines = oneRelease ? Oracle.catalog(site) : Oracle.catalogOfAnyRelease(site);
        Map<String, String> contents = Oracle.contents(site);
        for (String root : List.copyOf(lines.keySet())) {
            if (lines.get(root).stream().anyMatch(line -> line.startsWith(root + ": v "))) {
                lines.removeAll(root);
                continue;
            }
            lines.get(root).stream()
                    .map(line -> line.substring(0, line.indexOf(": ")))
                    .distinct()
                    .filter(contents::containsKey)
                    .toList()
                    .forEach(leaf -> lines.put(root, leaf + " has rows " + contents.get(leaf)));
        }
        if (site.engine() == Engine.POSTGRESQL) {
            lines.putAll("pg_catalog.pg_largeobject", Oracle.largeObjects(site));
        }
        return lines;
    }

    /** The server quotes key words, and Duet does not. */
    private static String spelled(String table) {
        return table.replaceAll("\"([a-z_][a-z0-9_]*)\"", "$1");
    }

    private static String words(Verdict verdict) {
        return verdict.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
