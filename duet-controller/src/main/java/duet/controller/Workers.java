package duet.controller;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import duet.schedule.Batch;
import duet.schedule.PooledLane;
import duet.transport.Job;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The running jobs of all databases, which share the thread pools. Those that wait for a thread of one lane get it in turn. */
final class Workers {
    private final Map<Job, Running> running = new ConcurrentHashMap<>();
    private final Set<Dispatcher> dispatchers = ConcurrentHashMap.newKeySet();
    private final SetMultimap<Wish, Dispatcher> waiting = LinkedHashMultimap.create();

    record Running(Dispatcher owner, PooledLane pooled, Batch batch) {}

    /** A thread of a lane, or one of those that may take a large table. */
    record Wish(PooledLane pooled, boolean large) {}

    void join(Dispatcher dispatcher) {
        dispatchers.add(dispatcher);
    }

    synchronized void leave(Dispatcher dispatcher) {
        dispatchers.remove(dispatcher);
        keepWaiting(dispatcher, Set.of());
    }

    void begin(Job job, Running work) {
        running.put(job, work);
    }

    void end(Job job) {
        running.remove(job);
        dispatchers.forEach(Dispatcher::wake);
    }

    Collection<Running> running() {
        return running.values();
    }

    Set<Job> jobsOf(Dispatcher dispatcher) {
        return Set.copyOf(Maps.filterValues(running, work -> work.owner().equals(dispatcher))
                .keySet());
    }

    synchronized boolean isNext(Dispatcher dispatcher, Wish wish) {
        return waiting.get(wish).stream().findFirst().orElse(dispatcher).equals(dispatcher);
    }

    /** One that has had its turn goes to the back, if it has to wait again. */
    synchronized void note(Dispatcher dispatcher, Wish wish, boolean hadTurn, boolean waits) {
        if (hadTurn || !waits) {
            waiting.remove(wish, dispatcher);
        }
        if (waits) {
            waiting.put(wish, dispatcher);
        }
    }

    /** Gives up its place in all other lanes. */
    synchronized void keepWaiting(Dispatcher dispatcher, Set<PooledLane> lanes) {
        waiting.entries()
                .removeIf(entry -> entry.getValue().equals(dispatcher)
                        && !lanes.contains(entry.getKey().pooled()));
    }
}
