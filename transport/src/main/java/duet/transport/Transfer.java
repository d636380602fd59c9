package duet.transport;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import duet.model.Chunk;
import duet.model.Manifest;
import duet.model.Slice;
import duet.model.Topology;
import duet.transport.host.ChunkReceiver;
import duet.transport.host.ChunkSender;
import duet.transport.host.Jobs;
import duet.transport.host.Pace;
import duet.transport.host.Pipe;
import duet.transport.host.SpoolCalls;
import duet.transport.rpc.Call;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The transport stage: each source host pushes to each target host the chunks that it still lacks. */
public final class Transfer {
    /** A stream's encryption has one core, so much data between few hosts takes a second one. */
    private static final long WORTH_TWO_STREAMS = 16 << 20;

    private static final int FEW_LINKS = 2;

    private record Link(String from, String to, int stream) {}

    private Transfer() {}

    public static void send(Job job, List<Manifest> versions, Agents source, Agents target, Topology targetTopology) {
        Spooled.pages(job, source, versions).forEach(page -> push(job, page, source, target, targetTopology));
        // With its manifest beside it, a version can be loaded in a failover that has nothing but this site.
        job.call(target, targetTopology.coordinator(), SpoolCalls.Seal.of(versions));
    }

    /** Returns when these slices' chunks are whole in the target's spools. */
    public static void push(Job job, List<Slice> slices, Agents source, Agents target, Topology targetTopology) {
        ListMultimap<Link, Chunk> wanted = linksOf(slices, targetTopology);
        job.engage(source, wanted.keySet().stream().map(Link::from).toList());
        job.engage(target, wanted.keySet().stream().map(Link::to).toList());
        Map<Link, Pipe> pipes =
                Maps.toMap(wanted.keySet(), link -> new Pipe(job.id(), job.nextStream(), Topology.COORDINATOR));
        Map<Link, CompletableFuture<ChunkReceiver.Missing>> lacking = new HashMap<>();
        pipes.forEach((link, pipe) ->
                lacking.put(link, job.start(target, link.to(), new ChunkReceiver.Expect(pipe, wanted.get(link)))));
        List<CompletableFuture<Call.Done>> receipts = new ArrayList<>();

        pipes.forEach((link, pipe) -> {
            List<Chunk> missing = job.await(requireNonNull(lacking.get(link))).chunks();
            if (!missing.isEmpty()) {
                long cap = target.hosts().bandwidth();
                receipts.add(job.start(target, link.to(), new ChunkReceiver.Receive(pipe, missing)));
                // Its failure ends the job. Its success, which sshd is slow to tell, adds nothing to the receipt.
                job.start(
                        source,
                        link.from(),
                        new ChunkSender.Push(
                                target.hosts().routeFrom(source.hosts(), link.to()),
                                target.spool(),
                                pipe,
                                missing,
                                cap == 0 ? null : Pace.of(target.site(), cap, pipes.size())));
            }
        });
        receipts.forEach(job::await);
    }

    private static ListMultimap<Link, Chunk> linksOf(List<Slice> slices, Topology target) {
        ListMultimap<Link, Chunk> links = ArrayListMultimap.create();
        slices.forEach(slice -> links.putAll(
                new Link(slice.host(), target.hostOf(target.segmentFor(slice.segment())), 0), slice.chunks()));
        if (links.keySet().size() > FEW_LINKS
                || links.values().stream().mapToLong(Chunk::bytes).sum() < WORTH_TWO_STREAMS) {
            return links;
        }
        ListMultimap<Link, Chunk> doubled = ArrayListMultimap.create();
        long[] loads = new long[2];
        links.forEach((link, chunk) -> {
            int stream = loads[0] <= loads[1] ? 0 : 1;
            loads[stream] += chunk.bytes();
            doubled.put(new Link(link.from(), link.to(), stream), chunk);
        });
        return doubled;
    }

    /** Sends nothing from one host to another, and so throws unless the link works. */
    public static void probe(Job job, Agents source, String from, Agents target, String to) {
        Pipe pipe = new Pipe(job.id(), job.nextStream(), Topology.COORDINATOR);
        job.call(target, to, new Jobs.MakePipes(List.of(pipe)));
        CompletableFuture<Call.Done> receipt = job.start(target, to, new ChunkReceiver.Receive(pipe, List.of()));
        job.call(
                source,
                from,
                new ChunkSender.Push(
                        target.hosts().routeFrom(source.hosts(), to), target.spool(), pipe, List.of(), null));
        job.await(receipt);
    }
}
