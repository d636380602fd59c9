package duet.cli.setup;

import com.google.common.base.Stopwatch;
import duet.model.Problem;
import duet.model.TextFiles;
import duet.model.Threads;
import duet.sites.Site;
import duet.warehouse.site.RequestQueue;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The demo's ETL: some jobs that enqueue their tables, a run, and a table that nobody enqueues. */
record DemoEtl(Site primary, Site standby, Consumer<String> duet) {
    private static final String ORDERS = "select count(*) from pg_tables where tablename in ('orders', 'order_lines')";
    private static final String NOTES = "select count(*) from pg_tables where tablename = 'notes'";

    void play() {
        List<String> jobs =
                List.of(TextFiles.resource(DemoEtl.class, "demo.sql").split("\n\n"));
        int run = jobs.size() - 3;
        for (String job : jobs.subList(0, run)) {
            execute("ETL runs on site main", job);
            await(() -> primary.sessions().call(RequestQueue::ids).isEmpty());
        }

        execute("ETL opens a run, and builds two tables in it", jobs.get(run));
        Threads.sleep(Duration.ofSeconds(2));
        duet.accept("status mart.orders");
        System.out.println("Site reserve shows " + ask(ORDERS) + " of the run's 2 tables.");
        execute("ETL closes the run", jobs.get(run + 1));
        await(() -> ask(ORDERS) > 0);
        System.out.println("Site reserve shows " + ask(ORDERS) + " of the run's 2 tables, at once.");

        execute("Somebody makes a table, and forgets to enqueue it", jobs.get(run + 2));
        await(() -> ask("select count(*) from duet.outstanding where requests like '%mart.notes%'") + ask(NOTES) > 0);
        duet.accept("status mart.notes");
        await(() -> ask(NOTES) > 0 && primary.sessions().call(RequestQueue::ids).isEmpty());
        System.out.println("Duet has noticed it, and site reserve has it.");
    }

    private void execute(String heading, String job) {
        DemoCommand.say(heading);
        System.out.println(job.strip().indent(4));
        primary.sessions().run(session -> session.execute("begin; " + job + "; commit"));
    }

    private long ask(String count) {
        return standby.sessions().call(session -> session.one(count, row -> row.getLong(1)));
    }

    private static void await(BooleanSupplier arrived) {
        Stopwatch watch = Stopwatch.createStarted();
        while (!arrived.getAsBoolean()) {
            if (watch.elapsed().toMinutes() >= 2) {
                throw Problem.FAILED.error("the tables have not arrived after two minutes");
            }
            Threads.sleep(Duration.ofMillis(100));
        }
    }
}
