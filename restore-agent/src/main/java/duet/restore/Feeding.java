package duet.restore;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import duet.formats.rows.host.SliceFeeder;
import duet.model.Chunk;
import duet.model.TableName;
import duet.model.Topology;
import duet.transport.Agents;
import duet.transport.Job;
import duet.transport.host.Pipe;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Has the agents of a site unpack one load's slices, into pipes or into files. */
final class Feeding {
    private final Job job;
    private final Agents agents;
    private final Topology topology;
    private final Supply supply;
    private final ListMultimap<Integer, Planned> bySegment = ArrayListMultimap.create();
    private final List<CompletableFuture<SliceFeeder.Fed>> replies = new ArrayList<>();

    private record Planned(TableName part, SliceFeeder.Feed feed) {}

    Feeding(Job job, Agents agents, Topology topology, Supply supply) {
        this.job = job;
        this.agents = agents;
        this.topology = topology;
        this.supply = supply;
    }

    boolean onSegments(Filling filling) {
        return filling.isPerSegment() && topology.segments() > 0;
    }

    /** Writes the rows to checked files on the coordinator's host and returns their paths, or none if room is short. */
    List<String> unpack(List<Filling> fillings) {
        List<SliceFeeder.Feed> feeds = fillings.stream()
                .map(filling -> new SliceFeeder.Feed(
                        new Pipe(job.id(), job.nextStream(), Topology.COORDINATOR),
                        filling.chunks().toList(),
                        true))
                .toList();
        return !feeds.isEmpty()
                        && job.call(agents, topology.coordinator(), new SliceFeeder.UnpackSlices(feeds, archive()))
                                .whole()
                ? feeds.stream().map(feed -> feed.pipe().file(agents.spool())).toList()
                : List.of();
    }

    /** Plans pipes for the next statement, and returns the number of their stream. */
    int pipe(Filling filling) {
        int stream = job.nextStream();
        ListMultimap<Integer, Chunk> chunks = ArrayListMultimap.create();
        filling.slices().forEach(slice -> chunks.putAll(topology.segmentFor(slice.segment()), slice.chunks()));
        if (!filling.slices().isEmpty()) {
            (onSegments(filling) ? IntStream.range(0, topology.segments()) : IntStream.of(Topology.COORDINATOR))
                    .forEach(segment -> bySegment.put(
                            segment,
                            new Planned(
                                    filling.table().name(),
                                    new SliceFeeder.Feed(
                                            new Pipe(job.id(), stream, segment), chunks.get(segment), true))));
        }
        return stream;
    }

    void start() {
        job.makePipes(
                agents,
                topology,
                bySegment.values().stream()
                        .map(planned -> planned.feed().pipe())
                        .toList());
        for (int segment : bySegment.keySet()) {
            replies.add(
                    supply instanceof Supply.Arriving arriving
                            ? job.fork("feed " + segment, () -> follow(arriving.inflow(), segment))
                            : feed(segment, Lists.transform(bySegment.get(segment), Planned::feed)));
        }
    }

    /** Waits for the agents, and says whether the server took all that they had. */
    boolean wasWhole() {
        return replies.stream().allMatch(reply -> job.await(reply).whole());
    }

    private SliceFeeder.Fed follow(Inflow inflow, int segment) {
        for (Planned planned : bySegment.get(segment)) {
            Pipe pipe = planned.feed().pipe();
            // The first feed is empty. It returns when the server turns to this part, and only then do late chunks
            // count.
            SliceFeeder.Feed next = new SliceFeeder.Feed(pipe, List.of(), false);
            while (!next.last()) {
                if (!job.await(feed(segment, List.of(next))).whole()) {
                    return new SliceFeeder.Fed(false);
                }
                Optional<Chunk> chunk = inflow.next(planned.part(), segment);
                next = new SliceFeeder.Feed(pipe, chunk.stream().toList(), chunk.isEmpty());
            }
            job.await(feed(segment, List.of(next)));
        }
        return new SliceFeeder.Fed(true);
    }

    private CompletableFuture<SliceFeeder.Fed> feed(int segment, List<SliceFeeder.Feed> feeds) {
        return job.start(agents, topology.hostOf(segment), new SliceFeeder.FeedSlices(feeds, archive()));
    }

    private @Nullable String archive() {
        return supply instanceof Supply.Archived archived ? archived.archive() : null;
    }
}
