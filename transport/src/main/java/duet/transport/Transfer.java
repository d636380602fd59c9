package duet.transport;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import duet.model.Chunk;
import duet.model.Manifest;
import duet.model.Topology;
import duet.transport.host.ChunkReceiver;
import duet.transport.host.ChunkSender;
import duet.transport.host.Jobs;
import duet.transport.host.Pipe;
import duet.transport.host.SpoolKeeper;
import duet.transport.rpc.Call;
import duet.transport.ssh.Hop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The transport stage: each source host pushes to each target host the chunks that it still lacks. */
public final class Transfer {
    private record Link(String from, String to) {}

    private Transfer() {}

    /** Returns the bytes sent. */
    public static long send(Job job, List<Manifest> versions, Agents source, Agents target, Topology targetTopology) {
        ListMultimap<Link, Chunk> wanted = ArrayListMultimap.create();
        for (Manifest version : versions) {
            version.slices()
                    .forEach(slice -> wanted.putAll(
                            new Link(slice.host(), targetTopology.hostOf(targetTopology.segmentFor(slice.segment()))),
                            version.freshChunks(slice)));
        }
        job.engage(source, wanted.keySet().stream().map(Link::from).toList());
        job.engage(target, wanted.keySet().stream().map(Link::to).toList());
        List<CompletableFuture<Call.Done>> receipts = new ArrayList<>();
        List<CompletableFuture<Call.Done>> pushes = new ArrayList<>();
        long bytes = 0;
        for (Link link : wanted.keySet()) {
            Pipe pipe = new Pipe(job.id(), job.nextStream(), Topology.COORDINATOR);
            List<Chunk> missing = job.call(target, link.to(), new ChunkReceiver.Expect(pipe, wanted.get(link)))
                    .chunks();
            if (!missing.isEmpty()) {
                List<Hop> route = target.hosts().routeFrom(source.hosts(), link.to());
                receipts.add(job.start(target, link.to(), new ChunkReceiver.Receive(pipe, missing)));
                pushes.add(job.start(source, link.from(), new ChunkSender.Push(route, target.spool(), pipe, missing)));
                bytes += missing.stream().mapToLong(Chunk::bytes).sum();
            }
        }
        receipts.forEach(job::await);
        // With its manifest beside it, a version can be loaded in a failover that has nothing but this site.
        job.call(target, targetTopology.coordinator(), SpoolKeeper.Seal.of(versions));
        // All has arrived. A sender that finishes keeps its connection for the next job; one that does not, loses it.
        pushes.forEach(push -> job.await(push.completeOnTimeout(new Call.Done(), 2, TimeUnit.SECONDS)));
        return bytes;
    }

    /** Sends nothing from one coordinator's host to the other's, and so throws unless the link works. */
    public static void probe(Job job, Agents source, String from, Agents target, String to) {
        Pipe pipe = new Pipe(job.id(), job.nextStream(), Topology.COORDINATOR);
        job.call(target, to, new Jobs.MakePipes(List.of(pipe)));
        CompletableFuture<Call.Done> receipt = job.start(target, to, new ChunkReceiver.Receive(pipe, List.of()));
        job.call(
                source,
                from,
                new ChunkSender.Push(target.hosts().routeFrom(source.hosts(), to), target.spool(), pipe, List.of()));
        job.await(receipt);
    }
}
