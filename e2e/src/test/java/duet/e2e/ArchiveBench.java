package duet.e2e;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Stopwatch;
import com.google.common.collect.Iterables;
import duet.archive.host.ArchiveLayout;
import duet.archive.host.IndexEntry;
import duet.model.JobId;
import duet.model.Manifest;
import duet.model.Sql;
import duet.model.TextFiles;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Pattern;

/** Times restores and listings against baselines in the same run. Arguments: engine, then optionally rows and versions. */
final class ArchiveBench {
    private static final int ROUNDS = Integer.getInteger("duet.rounds", 3);
    private static final int FEW_VERSIONS = 1000;

    private final Installation duet;

    private ArchiveBench(Installation duet) {
        this.duet = duet;
    }

    public static void main(String[] arguments) throws IOException {
        Engine engine = Engine.valueOf(arguments[0].toUpperCase(Locale.ROOT));
        try (Installation duet = new Installation(SandboxOptions.of(engine))) {
            ArchiveBench bench = new ArchiveBench(duet);
            bench.archive(arguments.length > 1 ? arguments[1] : "4000000");
            bench.restoreBigTable();
            bench.findAmong(arguments.length > 2 ? Integer.parseInt(arguments[2]) : 100_000);
        }
    }

    private void archive(String rows) {
        duet.onMain(duet.dialect(
                TextFiles.resource(ArchiveBench.class, "/workloads/big.sql").replace("4000000", rows)));
        duet.onMain("create table big.tiny as select 1 id");
        duet.startController();
        duet.duet("enqueue", "big.lineitem", "--wait", "--timeout", "5m").ok();
        duet.replicate("big.tiny");
        duet.stopControllers();
    }

    private void restoreBigTable() {
        String file = Sql.literal(duet.sandbox.archive() + duet.dialect("/rows[[<SEGID>]]"))
                + duet.dialect("[[ on segment]]");
        duet.onReserve("copy big.lineitem to " + file);
        double copy = median(
                () -> duet.onReserve("begin; create table big.copy (like big.lineitem)"
                        + duet.dialect("[[ with (appendonly = true, orientation = column, compresstype = zstd)]]")
                        + "; copy big.copy from " + file + "; commit"),
                this::dropCopy);
        report("restore of big.lineitem, to a bare COPY", timeRestore("big.lineitem"), copy);
    }

    private void findAmong(int versions) throws IOException {
        JsonNode model = Iterables.getLast(Oracle.manifests(duet.sandbox.archive()));
        addVersions(model, 0, FEW_VERSIONS);
        double list = timeList();
        double restore = timeRestore("big.tiny");
        addVersions(model, FEW_VERSIONS, versions);
        report("listing one table among " + versions + " versions, to among " + FEW_VERSIONS, timeList(), list);
        report("restoring one table, likewise", timeRestore("big.tiny"), restore);
    }

    /** Writes a hundred versions of each of many other tables, as the format page describes them. */
    private void addVersions(JsonNode model, int from, int to) throws IOException {
        Path archive = duet.sandbox.archive();
        for (int i = from; i < to; i++) {
            String json = model.toString()
                    .replace("big.tiny", "big.other" + i / 100)
                    .replaceFirst(Pattern.quote(model.get("folder").asText()), "1." + (100 + i) + "-" + JobId.random());
            Manifest version = Manifest.parse(json);
            Files.writeString(archive.resolve(ArchiveLayout.manifestOf(version.folder())), json);
            Path entry = archive.resolve(IndexEntry.of(version).get(0).key());
            Files.createDirectories(entry.getParent());
            Files.createFile(entry);
        }
    }

    private double timeList() {
        return median(() -> duet.duet("archive", "list", "big.tiny").ok(), () -> {});
    }

    private double timeRestore(String table) {
        return median(
                () -> duet.duet("archive", "restore", table, "--to", "reserve", "--as", "big.copy")
                        .ok(),
                this::dropCopy);
    }

    private void dropCopy() {
        duet.onReserve("drop table big.copy");
        duet.onReserve("checkpoint");
    }

    private static double median(Runnable work, Runnable tidy) {
        double[] seconds = new double[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            Stopwatch watch = Stopwatch.createStarted();
            work.run();
            seconds[round] = watch.elapsed().toMillis() / 1000.0;
            tidy.run();
        }
        Arrays.sort(seconds);
        return seconds[ROUNDS / 2];
    }

    private static void report(String what, double own, double baseline) {
        System.out.printf(Locale.ROOT, "%s: %.2f (%.2f s against %.2f s)%n", what, own / baseline, own, baseline);
    }
}
