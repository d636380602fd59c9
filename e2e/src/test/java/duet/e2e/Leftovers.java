package duet.e2e;

import com.google.common.collect.Streams;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.sandbox.Sandbox;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What an idle Duet must not have: open transactions, locks, COPY programs, pipes, spooled files or queued requests. */
final class Leftovers {
    private Leftovers() {}

    static List<String> in(Sandbox sandbox) {
        List<String> found = new ArrayList<>();
        for (Endpoint site : List.of(sandbox.main(), sandbox.reserve())) {
            found.addAll(spooled(site).stream().map(Path::toString).toList());
            try (Db db = new Db(site)) {
                found.addAll(db.rows("select 'request', table_name from duet.queue"));
                found.addAll(
                        db.rows(
                                "select 'transaction', query from pg_stat_activity where application_name like 'duet%' and xact_start < now() - interval '1 s'"));
                found.addAll(db.rows("select 'lock', objid from pg_locks where locktype = 'advisory'"));
                found.addAll(
                        db.rows(
                                "select distinct 'sessions of an earlier controller' from pg_stat_activity a, pg_stat_activity b"
                                        + " where a.application_name like 'duet controller%' and b.application_name like 'duet controller%' and a.application_name <> b.application_name"));
            }
            found.addAll(links(site));
            processes(site, "/pipes/")
                    .forEach(process ->
                            found.add("process " + process.info().commandLine().orElse("")));
        }
        return found;
    }

    /** Everything in a site's spool but the agent's jar and the folders that stay. */
    static List<Path> spooled(Endpoint site) {
        return Streams.stream(com.google.common.io.Files.fileTraverser()
                        .breadthFirst(site.spool().toFile()))
                .map(File::toPath)
                .filter(path -> path.getNameCount() > site.spool().getNameCount() + 1
                        && !path.startsWith(site.spool().resolve("agent")))
                .toList();
    }

    /** The links in a site's data directories. */
    static List<String> links(Endpoint site) {
        return site.engine() == Engine.POSTGRESQL
                ? List.of()
                : Cli.run(new ProcessBuilder("find", site.spool().getParent().toString(), "-type", "l", "-name", "t_*"))
                        .out()
                        .lines()
                        .toList();
    }

    /** The processes whose command line names this part of the site's spool. */
    static List<ProcessHandle> processes(Endpoint site, String part) {
        return ProcessHandle.allProcesses()
                .filter(process -> process.info().commandLine().orElse("").contains(site.spool() + part))
                .toList();
    }
}
