package duet.formats.rows;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import duet.formats.Filling;
import duet.formats.Supply;
import duet.formats.Workplace;
import duet.formats.rows.host.SliceFeeder;
import duet.model.Chunk;
import duet.model.Slice;
import duet.model.TableName;
import duet.model.Topology;
import duet.transport.Job;
import duet.transport.host.Pipe;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Has the agents of a site unpack a page of one load's slices, into pipes or into files. */
final class Feeding {
    private final Workplace place;
    private final Job job;
    private final Topology topology;
    private final Supply supply;
    private final ListMultimap<Integer, Planned> bySegment = ArrayListMultimap.create();
    private final List<CompletableFuture<SliceFeeder.Fed>> replies = new ArrayList<>();

    private record Planned(TableName part, SliceFeeder.Feed feed) {}

    Feeding(Workplace place, Supply supply) {
        this.place = place;
        this.supply = supply;
        job = place.job();
        topology = place.topology();
    }

    /** Writes the rows to checked files on the coordinator's host and returns their paths, or none if room is short. */
    List<String> unpack(List<Filling> fillings) {
        List<SliceFeeder.Feed> feeds = fillings.stream()
                .map(filling -> new SliceFeeder.Feed(
                        new Pipe(job.id(), job.nextStream(), Topology.COORDINATOR),
                        slicesOf(filling)
                                .flatMap(slice -> slice.chunks().stream())
                                .toList(),
                        true))
                .toList();
        return !feeds.isEmpty()
                        && place.callCoordinator(new SliceFeeder.UnpackSlices(feeds, supply.archive()))
                                .whole()
                ? feeds.stream()
                        .map(feed -> feed.pipe().file(place.agents().spool()))
                        .toList()
                : List.of();
    }

    /** Plans pipes for the next statement, and returns the number of their stream. */
    int pipe(Filling filling, boolean onSegments) {
        int stream = job.nextStream();
        ListMultimap<Integer, Chunk> chunks = ArrayListMultimap.create();
        slicesOf(filling).forEach(slice -> chunks.putAll(topology.segmentFor(slice.segment()), slice.chunks()));
        boolean complete = !filling.isOpen();
        if (!filling.slices().isEmpty()) {
            (onSegments ? IntStream.range(0, topology.segments()) : IntStream.of(Topology.COORDINATOR))
                    .forEach(segment -> bySegment.put(
                            segment,
                            new Planned(
                                    filling.table().name(),
                                    new SliceFeeder.Feed(
                                            new Pipe(job.id(), stream, segment), chunks.get(segment), complete))));
        }
        return stream;
    }

    void start() {
        job.makePipes(
                place.agents(),
                topology,
                bySegment.values().stream()
                        .map(planned -> planned.feed().pipe())
                        .toList());
        bySegment
                .keySet()
                .forEach(segment ->
                        replies.add(job.fork("feed " + segment, () -> new SliceFeeder.Fed(feedAll(segment)))));
    }

    /** Waits for the agents, and says whether the server took all that they had. */
    boolean wasWhole() {
        return replies.stream().allMatch(reply -> job.await(reply).whole());
    }

    /** What is known goes in one call. That returns when the server turns to an open slice, and only then do late chunks count. */
    private boolean feedAll(int segment) {
        List<SliceFeeder.Feed> known = new ArrayList<>();
        for (Planned planned : bySegment.get(segment)) {
            known.add(planned.feed());
            while (!known.get(known.size() - 1).last()) {
                if (!feed(segment, known)) {
                    return false;
                }
                Optional<Chunk> chunk = supply.inflow().next(planned.part(), segment);
                known = new ArrayList<>(List.of(new SliceFeeder.Feed(
                        planned.feed().pipe(), chunk.stream().toList(), chunk.isEmpty())));
            }
        }
        return feed(segment, known);
    }

    private boolean feed(int segment, List<SliceFeeder.Feed> feeds) {
        return job.call(place.agents(), topology.hostOf(segment), new SliceFeeder.FeedSlices(feeds, supply.archive()))
                .whole();
    }

    private Stream<Slice> slicesOf(Filling filling) {
        return filling.slices().stream().flatMap(piece -> piece.open(supply.lists(place)).stream());
    }
}
