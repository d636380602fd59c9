package duet.formats.rows;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Streams;
import duet.formats.Workplace;
import duet.formats.rows.host.SliceDumper;
import duet.model.Cut;
import duet.model.Folder;
import duet.model.Slice;
import duet.model.TableName;
import duet.transport.Job;
import duet.transport.host.Pipe;
import duet.transport.rpc.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Has the agents of a site cut a page of one dump's streams into chunks. */
final class Spooling {
    private final Workplace place;
    private final Job job;
    private final ListMultimap<Integer, Expected> bySegment =
            MultimapBuilder.treeKeys().arrayListValues().build();
    private final Map<Integer, CompletableFuture<SliceDumper.Dumped>> replies = new TreeMap<>();
    private final List<CompletableFuture<Call.Done>> announcers = new ArrayList<>();

    private record Expected(TableName part, SliceDumper.Target target) {}

    Spooling(Workplace place) {
        this.place = place;
        job = place.job();
    }

    /** In the order of the statements. */
    void expect(TableName part, List<Pipe> pipes, Folder folder) {
        pipes.forEach(pipe -> bySegment.put(pipe.segment(), new Expected(part, new SliceDumper.Target(pipe, folder))));
    }

    void start(@Nullable Consumer<Cut> onCut) {
        for (int segment : bySegment.keySet()) {
            replies.put(
                    segment,
                    job.start(
                            place.agents(),
                            place.topology().hostOf(segment),
                            new SliceDumper.DumpSlices(
                                    Lists.transform(bySegment.get(segment), Expected::target), onCut != null)));
            if (onCut != null) {
                announcers.add(job.fork("announce " + segment, () -> announce(segment, onCut)));
            }
        }
    }

    /** Leaves out the empty slices. */
    ListMultimap<TableName, Slice> await() {
        ListMultimap<TableName, Slice> slices = ArrayListMultimap.create();
        replies.forEach((segment, reply) -> Streams.forEachPair(
                bySegment.get(segment).stream(), job.await(reply).chunks().stream(), (expected, chunks) -> {
                    if (!chunks.isEmpty()) {
                        slices.put(
                                expected.part(),
                                new Slice(segment, place.topology().hostOf(segment), chunks));
                    }
                }));
        announcers.forEach(job::await);
        return slices;
    }

    private Call.Done announce(int segment, Consumer<Cut> onCut) {
        String host = place.topology().hostOf(segment);
        for (Expected expected : bySegment.get(segment)) {
            SliceDumper.Fresh fresh;
            do {
                fresh = job.call(
                        place.agents(),
                        host,
                        new SliceDumper.AwaitChunks(expected.target().pipe()));
                fresh.chunks().forEach(chunk -> onCut.accept(new Cut(expected.part(), segment, host, chunk)));
            } while (!fresh.last());
            onCut.accept(new Cut(expected.part(), segment, host, null));
        }
        return new Call.Done();
    }
}
