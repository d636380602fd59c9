package duet.transport;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.MapMaker;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.DuetException;
import duet.model.JobId;
import duet.model.Problem;
import duet.model.Threads;
import duet.model.Topology;
import duet.model.Units;
import duet.transport.host.Jobs;
import duet.transport.host.Pipe;
import duet.transport.rpc.Call;
import duet.transport.rpc.Peer;
import duet.transport.rpc.Watchdog;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One attempt at work that spans agents and a database session. Its first failure, wherever it happens, ends all of it. */
public final class Job implements AutoCloseable {
    private final JobId id;
    private final Watchdog limit;
    private final CompletableFuture<DuetException> failure = new CompletableFuture<>();
    private final Set<CompletableFuture<?>> awaited =
            Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());
    private final Map<List<String>, Peer> peers = new ConcurrentHashMap<>();
    private final AtomicReference<@Nullable Runnable> abortSession = new AtomicReference<>();
    private final AtomicInteger streams = new AtomicInteger();

    public Job(JobId id, Duration longest) {
        this.id = id;
        limit = new Watchdog(longest, () -> fail(Problem.FAILED.error("gave up after " + Units.duration(longest))));
    }

    public JobId id() {
        return id;
    }

    /** A number for a stream's pipes that this job has not used. */
    public int nextStream() {
        return streams.getAndIncrement();
    }

    /** Starts the agents of these hosts side by side, so that none is waited for while locks are held. */
    public void engage(Agents site, Collection<String> hosts) {
        Maps.toMap(hosts, site::on)
                .forEach((host, agent) -> peers.putIfAbsent(List.of(site.site(), host), await(agent)));
    }

    @CanIgnoreReturnValue
    public <R> CompletableFuture<R> start(Agents site, String host, Call<R> call) {
        return watch(peer(site, host).start(call, site.database()));
    }

    /** Runs a part of the job on a thread of its own. */
    public <R> CompletableFuture<R> fork(String name, Supplier<R> work) {
        return watch(Threads.supply(name, work));
    }

    public void requireAlive() {
        if (failure.isDone()) {
            throw failure.join();
        }
    }

    @CanIgnoreReturnValue
    public <R> R call(Agents site, String host, Call<R> call) {
        return await(start(site, host, call));
    }

    /** Makes a call whose failure the caller can cope with, and which therefore does not end the job. */
    public <R> R callAside(Agents site, String host, Call<R> call) {
        return await(peer(site, host).start(call, site.database()));
    }

    /** Waits for a reply, but no longer than until anything in this job fails. */
    @CanIgnoreReturnValue
    public <R> R await(CompletableFuture<R> reply) {
        CompletableFuture<R> own = reply.copy();
        awaited.add(own);
        requireAlive();
        return Threads.await(own);
    }

    public void makePipes(Agents site, Topology topology, Collection<Pipe> pipes) {
        pipes.stream().collect(groupingBy(pipe -> topology.hostOf(pipe.segment()))).entrySet().stream()
                .map(host -> start(site, host.getKey(), new Jobs.MakePipes(host.getValue())))
                .toList()
                .forEach(this::await);
    }

    /**
     * Runs a session's work. If an agent fails meanwhile, the session is aborted and the agent's failure is thrown. If
     * this process falls silent, the coordinator's agent ends the session.
     */
    public <T> T guard(Agents site, Topology topology, long backendPid, Runnable abort, Supplier<T> work) {
        call(site, topology.coordinator(), new Jobs.GuardBackend(id, backendPid));
        abortSession.set(abort);
        try {
            requireAlive();
            return work.get();
        } catch (DuetException e) {
            throw failure.getNow(e);
        } finally {
            abortSession.set(null);
        }
    }

    /** Ends the job from any thread. */
    public void fail(DuetException cause) {
        if (failure.complete(cause)) {
            awaited.forEach(reply -> reply.completeExceptionally(cause));
            Runnable abort = abortSession.get();
            if (abort != null) {
                Threads.start("abort " + id, abort);
            }
        }
    }

    @Override
    public void close() {
        limit.close(); // Frees the parts that were forked.
        fail(Problem.UNAVAILABLE.error("the job has ended"));
        for (Peer peer : peers.values()) {
            // An agent that does not get this has lost the controller, and ends all jobs.
            peer.start(new Jobs.EndJob(id));
        }
    }

    private <R> CompletableFuture<R> watch(CompletableFuture<R> work) {
        return work.whenComplete((result, thrown) -> {
            if (thrown != null) {
                fail(DuetException.from(thrown));
            }
        });
    }

    private Peer peer(Agents site, String host) {
        List<String> key = List.of(site.site(), host);
        if (!peers.containsKey(key)) {
            engage(site, List.of(host));
        }
        return requireNonNull(peers.get(key));
    }
}
