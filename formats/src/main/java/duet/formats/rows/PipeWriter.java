package duet.formats.rows;

import static java.util.Objects.requireNonNull;

import duet.formats.Workplace;
import duet.model.DuetException;
import duet.model.TableName;
import duet.model.Topology;
import duet.transport.host.Jobs;
import duet.transport.host.Pipe;
import duet.warehouse.CopySql;
import duet.warehouse.Session;
import duet.warehouse.dump.CopyOut;
import duet.warehouse.dump.IndexLock;
import duet.warehouse.dump.PageRanges;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has the server write a planned copy into its pipes. */
final class PipeWriter {
    private static final Logger LOG = LoggerFactory.getLogger(PipeWriter.class);

    private final Workplace place;
    private final PlannedCopy copy;

    PipeWriter(Workplace place, PlannedCopy copy) {
        this.place = place;
        this.copy = copy;
    }

    /** Returns the number of rows. A range that no other session can take is left to the dump's own. */
    long write() {
        int ranges = copy.streams().size();
        if (ranges == 1) {
            return write(place.session(), 0);
        }
        String snapshot = PageRanges.shareSnapshot(place.session());
        List<Session> helpers = new ArrayList<>();
        try {
            enlist(helpers, ranges - 1, snapshot);
            List<CompletableFuture<Long>> helped = IntStream.range(0, helpers.size())
                    .mapToObj(helper ->
                            place.job().fork("range", () -> write(helpers.get(helper), ranges - 1 - helper)))
                    .toList();
            long own = IntStream.range(0, ranges - helpers.size())
                    .mapToLong(range -> write(place.session(), range))
                    .sum();
            return own + helped.stream().mapToLong(place.job()::await).sum();
        } finally {
            helpers.forEach(Session::abort);
        }
    }

    private void enlist(List<Session> helpers, int wanted, String snapshot) {
        try {
            while (helpers.size() < wanted) {
                helpers.add(joined(place.session().another("duet range"), snapshot));
            }
        } catch (DuetException e) {
            LOG.debug("{} is read by {} more sessions, not {}", copy.name(), helpers.size(), wanted, e);
        }
    }

    private Session joined(Session helper, String snapshot) {
        try {
            place.callCoordinator(new Jobs.GuardBackend(place.job().id(), helper.backendPid()));
            PageRanges.join(helper, snapshot, copy.source());
            return helper;
        } catch (DuetException e) {
            helper.close();
            throw e;
        }
    }

    private long write(Session session, int range) {
        String program = CopySql.program(Pipe.writer(Pipe.path(
                place.agents().spool(),
                place.job().id(),
                copy.streams().get(range),
                copy.onSegment() ? CopySql.SEGMENT : "" + Topology.COORDINATOR)));
        Map<TableName, Long> counted = new HashMap<>();
        Consumer<@Nullable String> from =
                query -> counted.putAll(CopyOut.run(session, List.of(copy.statement(query, program))));
        if (copy.queries().isEmpty()) {
            from.accept(null);
        } else if (copy.onSegment()) {
            new IndexLock(session, place.sessions())
                    .during(copy.order().root(), copy.source(), () -> from.accept(copy.query()));
        } else {
            copy.source().reader().stream(session, copy.queries().get(range), from);
        }
        return requireNonNull(counted.get(copy.name()));
    }
}
