package duet.formats.rows;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import duet.formats.Workplace;
import duet.formats.rows.host.SliceDumper;
import duet.model.Chunk;
import duet.model.Cut;
import duet.model.Slice;
import duet.model.TableName;
import duet.transport.Job;
import duet.transport.host.Pipe;
import duet.transport.rpc.Call;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Has the agents of a site cut a page of one dump's streams into chunks. */
final class Spooling {
    private final Workplace place;
    private final Job job;
    private final List<Expected> expected = new ArrayList<>();
    private final Map<Expected, Supplier<List<Chunk>>> replies = new HashMap<>();
    private final List<CompletableFuture<Call.Done>> announcers = new ArrayList<>();

    /** A segment's streams that are written at the same time have different lanes. */
    private record Expected(TableName part, int lane, SliceDumper.Target target) {
        int segment() {
            return target.pipe().segment();
        }
    }

    Spooling(Workplace place) {
        this.place = place;
        job = place.job();
    }

    /** In the order of the statements. */
    void expect(PlannedCopy copy, List<Pipe> pipes) {
        pipes.forEach(pipe -> expected.add(new Expected(
                copy.name(),
                copy.streams().indexOf(pipe.number()),
                new SliceDumper.Target(pipe, copy.kind(), copy.order().folder()))));
    }

    void start(@Nullable Consumer<Cut> onCut) {
        for (List<Expected> lane : Multimaps.asMap(Multimaps.index(expected, one -> List.of(one.segment(), one.lane())))
                .values()) {
            CompletableFuture<SliceDumper.Dumped> reply = job.start(
                    place.agents(),
                    hostOf(lane.get(0)),
                    new SliceDumper.DumpSlices(Lists.transform(lane, Expected::target), onCut != null));
            IntStream.range(0, lane.size())
                    .forEach(at -> replies.put(
                            lane.get(at), () -> job.await(reply).chunks().get(at)));
        }
        if (onCut != null) {
            Multimaps.asMap(Multimaps.index(expected, Expected::segment))
                    .forEach((segment, streams) ->
                            announcers.add(job.fork("announce " + segment, () -> announce(streams, onCut))));
        }
    }

    /** Leaves out the empty slices. */
    ListMultimap<TableName, Slice> await() {
        ListMultimap<TableName, Slice> slices = ArrayListMultimap.create();
        for (Expected one : expected) {
            List<Chunk> chunks = requireNonNull(replies.get(one)).get();
            if (!chunks.isEmpty()) {
                slices.put(one.part(), new Slice(one.segment(), hostOf(one), chunks));
            }
        }
        announcers.forEach(job::await);
        return slices;
    }

    /** A part's ranges are told as one slice, in their order. */
    private Call.Done announce(List<Expected> ofSegment, Consumer<Cut> onCut) {
        Expected first = ofSegment.get(0);
        String host = hostOf(first);
        Multimaps.index(ofSegment, Expected::part).asMap().forEach((part, streams) -> {
            for (Expected stream : streams) {
                SliceDumper.Fresh fresh;
                do {
                    fresh = job.call(
                            place.agents(),
                            host,
                            new SliceDumper.AwaitChunks(stream.target().pipe()));
                    fresh.chunks().forEach(chunk -> onCut.accept(new Cut(part, first.segment(), host, chunk)));
                } while (!fresh.last());
            }
            onCut.accept(new Cut(part, first.segment(), host, null));
        });
        return new Call.Done();
    }

    private String hostOf(Expected one) {
        return place.topology().hostOf(one.segment());
    }
}
