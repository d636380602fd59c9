package duet.controller;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import duet.config.Policies;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Request;
import duet.model.TableName;
import duet.sites.Roles;
import duet.state.Notices;
import duet.state.Requests;
import duet.state.StateDatabase;
import duet.state.Topic;
import duet.warehouse.Located;
import duet.warehouse.Session;
import duet.warehouse.Sizes;
import duet.warehouse.change.LargeObjects;
import duet.warehouse.site.RequestQueue;
import duet.warehouse.site.SiteClock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;

/** Copies new requests from the primary's queue into the state. */
final class Poller implements Runnable {
    private static final Duration NOTE_POLL_EVERY = Duration.ofSeconds(1);

    private final Roles roles;
    private final Policies policies;
    private final Requests requests;
    private final Notices notices;
    private final Destinations destinations;
    private final Runnable onNewWork;
    private final Stopwatch sinceNoted = Stopwatch.createStarted();
    private volatile Map<UUID, Instant> seenAt = Map.of();
    private volatile Instant polledAt = Instant.EPOCH;
    private String digest = "";

    Poller(Roles roles, Policies policies, StateDatabase state, Destinations destinations, Runnable onNewWork) {
        this.policies = policies;
        this.roles = roles;
        this.requests = new Requests(state);
        this.notices = new Notices(state);
        this.destinations = destinations;
        this.onNewWork = onNewWork;
    }

    /** The requests that the last poll saw. */
    Set<UUID> queued() {
        return seenAt.keySet();
    }

    /** By the primary's clock: every request that was committed before this is in the state. */
    Instant polledAt() {
        return polledAt;
    }

    /** By the primary's clock: a snapshot after this satisfies the request. */
    Instant seenAt(UUID request) {
        return seenAt.getOrDefault(request, Instant.MAX);
    }

    @Override
    public void run() {
        roles.primary().sessions().run(session -> {
            Instant began = SiteClock.now(session);
            if (!RequestQueue.digest(session).equals(digest)) {
                Map<UUID, Instant> seen = new HashMap<>();
                digest = RequestQueue.read(session, page -> {
                    Instant now = SiteClock.now(session);
                    admit(
                            session,
                            page.stream()
                                    .filter(request -> !seenAt.containsKey(request.id()))
                                    .toList());
                    page.forEach(request -> seen.put(request.id(), seenAt.getOrDefault(request.id(), now)));
                });
                seenAt = seen;
            }
            polledAt = began;
        });
        if (sinceNoted.elapsed().compareTo(NOTE_POLL_EVERY) >= 0) {
            requests.markPolled();
            sinceNoted.reset().start();
        }
    }

    private void admit(Session session, List<Request> fresh) {
        if (!fresh.isEmpty()) {
            List<List<TableName>> named = fresh.stream().map(this::namesIn).toList();
            Map<TableName, Located> located =
                    Located.find(session, named.stream().flatMap(List::stream).toList());
            Set<TableName> referrers = LargeObjects.referrers(session, located);
            Map<TableName, Long> sizes = Sizes.of(session, rootsOf(session, located));
            requests.admit(
                    Streams.zip(
                                    fresh.stream(),
                                    named.stream(),
                                    (request, names) -> admission(request, names, located, referrers, sizes))
                            .toList(),
                    roles.epoch());
            onNewWork.run();
        }
    }

    /** A partition stands for its root, also when it is to be dropped: the root's next version then lacks it. */
    private Requests.Admission admission(
            Request request,
            List<TableName> names,
            Map<TableName, Located> located,
            Set<TableName> referrers,
            Map<TableName, Long> sizes) {
        List<TableName> roots = names.stream()
                .map(name -> Located.rootOf(name, located))
                .distinct()
                .sorted()
                .toList();
        // Requests that share a table may be dumped as one group, which must not bring a standby a table that it does
        // not take.
        boolean withLargeObjects = !request.drop()
                && !Collections.disjoint(roots, referrers)
                && destinations.wanting(roots).equals(destinations.names())
                && destinations.wanting(List.of(TableName.LARGE_OBJECTS)).equals(destinations.names());
        return new Requests.Admission(
                request,
                withLargeObjects
                        ? List.copyOf(new TreeSet<>(Sets.union(Set.copyOf(roots), Set.of(TableName.LARGE_OBJECTS))))
                        : roots,
                request.drop() && names.containsAll(roots),
                roots.isEmpty() ? List.of() : destinations.wanting(request, roots),
                policies.treatmentOf(roots),
                sizes.keySet().containsAll(roots)
                        ? roots.stream()
                                .mapToLong(root -> sizes.getOrDefault(root, 0L))
                                .sum()
                        : null);
    }

    private static Map<TableName, Located> rootsOf(Session session, Map<TableName, Located> located) {
        Set<TableName> roots = located.values().stream().map(Located::root).collect(toSet());
        return located.keySet().equals(roots) ? located : Located.find(session, roots);
    }

    private List<TableName> namesIn(Request request) {
        try {
            if (request.tables().size() > Request.MOST_TABLES) {
                throw Problem.REFUSED.error("a group may have at most " + Request.MOST_TABLES + " tables");
            }
            return request.tables().stream().map(TableName::parse).toList();
        } catch (DuetException e) {
            // Only rows that went around the queue's trigger or its functions get here.
            notices.post(
                    Topic.REQUEST.about(request.id().toString()),
                    "refused a request by " + request.requestedBy() + ": " + e.getMessage());
            return List.of();
        }
    }
}
