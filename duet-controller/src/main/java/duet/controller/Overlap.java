package duet.controller;

import com.google.common.collect.Queues;
import duet.formats.Inflow;
import duet.formats.Supply;
import duet.model.Cut;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.Manifest;
import duet.model.Piece;
import duet.model.Problem;
import duet.model.Slice;
import duet.model.Topology;
import duet.model.Units;
import duet.model.shape.Shape;
import duet.restore.Restored;
import duet.sites.Site;
import duet.transport.Job;
import duet.transport.Transfer;
import duet.warehouse.shape.DependentViews;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends one large version to one standby, and loads it there, while it is still being dumped. It commits only when the
 * version's restore job takes it over. If anything fails, the transport and restore jobs do the work as usual.
 */
final class Overlap {
    private static final Logger LOG = LoggerFactory.getLogger(Overlap.class);

    private final Site primary;
    private final Site standby;
    private final Manifest outline;
    private final Job sending;
    private final Job loading;
    private final BlockingQueue<Cut> dumped = new LinkedBlockingQueue<>();
    private final Inflow inflow = new Inflow();
    private final CompletableFuture<Topology> firstArrival = new CompletableFuture<>();
    private final CompletableFuture<Optional<Boolean>> sent;
    private final CompletableFuture<Optional<Restored>> loaded;

    Overlap(Site primary, Site standby, Manifest outline) {
        this.primary = primary;
        this.standby = standby;
        this.outline = outline;
        sending = standby.newJob();
        loading = standby.newJob();
        sent = attempt(sending, this::send);
        loaded = attempt(loading, this::load);
    }

    Folder version() {
        return outline.folder();
    }

    void offer(Cut cut) {
        if (!sent.isDone()) {
            dumped.add(cut);
        }
    }

    CompletableFuture<?> sent() {
        return sent;
    }

    CompletableFuture<?> over() {
        return CompletableFuture.allOf(sent, loaded);
    }

    /** Empty if the load has been rolled back, or its commit is uncertain. */
    CompletableFuture<Optional<Restored>> commit(Manifest sealed) {
        inflow.seal(sealed);
        return loaded;
    }

    void abandon() {
        DuetException cause = Problem.UNAVAILABLE.error("it is not needed");
        sending.fail(cause);
        loading.fail(cause);
    }

    private boolean send() {
        try {
            Topology topology = standby.topology();
            long openSlices = outline.fresh().filter(Piece::isOpen).count();
            while (openSlices > 0) {
                List<Cut> cuts = new ArrayList<>();
                Queues.drainUninterruptibly(dumped, cuts, 1, Duration.ofMillis(200));
                dumped.drainTo(cuts);
                List<Slice> slices = cuts.stream()
                        .flatMap(cut -> Stream.ofNullable(cut.chunk())
                                .map(chunk -> new Slice(cut.segment(), cut.host(), List.of(chunk))))
                        .toList();
                sending.requireAlive();
                Transfer.push(sending, slices, primary.agents(), standby.agents(), topology);
                cuts.forEach(inflow::add);
                openSlices -= cuts.size() - slices.size();
                if (!cuts.isEmpty()) {
                    firstArrival.complete(topology);
                }
            }
            return true;
        } catch (DuetException e) {
            loading.fail(e);
            throw e;
        }
    }

    private Restored load() {
        if (loading.await(firstArrival).segments() != outline.source().segments()) {
            throw Problem.REFUSED.error("the sites differ in width");
        }
        List<Shape> views = primary.sessions().call(session -> DependentViews.read(session, outline.names()));
        List<Manifest> versions = List.of(outline.withViews(views));
        return standby.restore().apply(loading, versions, Set.of(), Supply.spooled(versions, inflow), Map.of());
    }

    private <T> CompletableFuture<Optional<T>> attempt(Job job, Supplier<T> work) {
        return job.fork("overlap", work).handle((result, thrown) -> {
            job.close();
            // A transfer that fails takes the load with it.
            if (thrown != null && job.equals(loading)) {
                LOG.info(
                        "{}: no overlap of dump and load on {}: {}",
                        Units.some(outline.names()),
                        standby.name(),
                        DuetException.from(thrown).getMessage());
            }
            return Optional.ofNullable(result);
        });
    }
}
