package duet.e2e;

import static duet.e2e.BenchSite.report;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What grows with the number of hosts. All of them share this machine's cores, so times are also given as processor time. */
record WidthBench(BenchSite site) {
    void run() {
        Installation duet = site.duet;
        site.createSmallTables("small", 1, n -> 1000);
        duet.onMain(
                "create schema large; create table large.t with (appendonly = true, orientation = column, compresstype = zstd) as select n as id, md5(n::text) as code, 1.25 * n as amount from generate_series(1, 2000000) n distributed by (id)");
        site.timeDuet("small.%", true);
        site.timeDuet("large.%", true);
        site.rest();
        time("small", () -> site.timeOneSmallTable("small.t1", 9), 9);
        time("large", () -> medianOfThree(() -> site.timeDuet("large.%", true)), 3);
        ProcessHandle controller = duet.controller().toHandle();
        report(
                "the controller",
                "%d threads, %d sockets",
                count(controller, "task", ""),
                count(controller, "fd", "socket:"));
        List<ProcessHandle> agents = Leftovers.processes(duet.sandbox.main(), "/agent/");
        report(
                "the busiest agent",
                "%d threads, %d sockets",
                agents.stream()
                        .mapToLong(agent -> count(agent, "task", ""))
                        .max()
                        .orElseThrow(),
                agents.stream()
                        .mapToLong(agent -> count(agent, "fd", "socket:"))
                        .max()
                        .orElseThrow());
        report(
                "logins that the jump host holds open",
                "%d",
                duet.sandbox.server("jump-main").processes().stream()
                        .filter(process -> process.parent()
                                .map(ProcessHandle::pid)
                                .equals(Optional.of(
                                        duet.sandbox.server("jump-main").pid())))
                        .count());
        report(
                "Duet's sessions on the primary",
                "%s",
                duet.askMain("select count(*) from pg_stat_activity where application_name like 'duet%'"));
        site.assertArrived("large");
    }

    private void time(String schema, DoubleSupplier median, int copies) {
        Supplier<Duration> used =
                () -> site.duet.controller().info().totalCpuDuration().orElseThrow();
        Duration before = used.get();
        double seconds = median.getAsDouble();
        double processor = used.get().minus(before).toMillis() / 1000.0 / copies;
        site.rest();
        double floor = medianOfThree(() -> site.timeFloor(schema + ".%"));
        report(
                "one " + schema + " table",
                "%.2f s, %.2f times the floor's %.3f s, and %.2f s of the controller's processor time",
                seconds,
                seconds / floor,
                floor,
                processor);
    }

    private static double medianOfThree(Supplier<Double> seconds) {
        return BenchSite.median(Stream.generate(seconds).limit(3).toList());
    }

    private static long count(ProcessHandle process, String folder, String linkingTo) {
        return Cli.run(new ProcessBuilder("ls", "-l", "/proc/" + process.pid() + "/" + folder))
                .out()
                .lines()
                .skip(1)
                .filter(line -> line.contains(linkingTo))
                .count();
    }
}
