package duet.controller;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import duet.config.Policies;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Request;
import duet.model.Run;
import duet.model.TableName;
import duet.model.Units;
import duet.sites.Roles;
import duet.state.Notices;
import duet.state.Requests;
import duet.state.Runs;
import duet.state.StateDatabase;
import duet.state.Topic;
import duet.warehouse.Located;
import duet.warehouse.Session;
import duet.warehouse.Sizes;
import duet.warehouse.change.LargeObjects;
import duet.warehouse.site.RequestQueue;
import duet.warehouse.site.Signals;
import duet.warehouse.site.SiteClock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Copies new requests from the primary's queue into the state. */
final class Poller implements Runnable {
    private static final Duration NOTE_POLL_EVERY = Duration.ofSeconds(1);

    private static final Duration BURST = Duration.ofSeconds(2);

    private final Roles roles;
    private final Policies policies;
    private final Requests requests;
    private final Runs runs;
    private final Notices notices;
    private final Destinations destinations;
    private final Runnable onNewWork;
    private final Stopwatch sinceNewWork = Stopwatch.createStarted();
    private final Stopwatch sinceNoted = Stopwatch.createStarted();
    private volatile Map<UUID, Instant> seenAt = Map.of();
    private volatile Instant polledAt = Instant.EPOCH;
    private volatile @Nullable Signals signals;
    private String digest = "";

    Poller(Roles roles, Policies policies, StateDatabase state, Destinations destinations, Runnable onNewWork) {
        this.policies = policies;
        this.roles = roles;
        this.requests = new Requests(state);
        this.runs = new Runs(state);
        this.notices = new Notices(state);
        this.destinations = destinations;
        this.onNewWork = onNewWork;
    }

    /** Requests come in bursts, so after one it looks more often for a while. */
    Duration pause(Duration usual) {
        return sinceNewWork.elapsed().compareTo(BURST) < 0 ? usual.dividedBy(3) : usual;
    }

    /** The requests that the last poll saw. */
    Set<UUID> queued() {
        return seenAt.keySet();
    }

    /** Those that the last poll saw. The state has them, with all the requests that came before them. */
    Signals signals() {
        return requireNonNullElse(signals, Signals.NONE);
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
                read(session);
            }
            polledAt = began;
        });
        if (sinceNoted.elapsed().compareTo(NOTE_POLL_EVERY) >= 0) {
            requests.markPolled();
            sinceNoted.reset().start();
        }
    }

    private void read(Session session) {
        Map<UUID, Instant> seen = new HashMap<>();
        AtomicReference<Signals> given = new AtomicReference<>();
        String read = RequestQueue.read(session, (page, now) -> {
            if (given.getAndSet(now) == null && !now.equals(signals)) {
                runs.open(now.runs());
            }
            Instant time = SiteClock.now(session);
            admit(
                    session,
                    page.stream()
                            .filter(request -> !seenAt.containsKey(request.id()))
                            .toList(),
                    now);
            page.forEach(request -> seen.put(request.id(), seenAt.getOrDefault(request.id(), time)));
        });
        Signals now = requireNonNull(given.get());
        if (!now.equals(signals)) {
            runs.close(now.runs());
            signals = now;
            onNewWork.run();
        }
        seenAt = seen;
        digest = read;
    }

    private void admit(Session session, List<Request> fresh, Signals given) {
        if (!fresh.isEmpty()) {
            List<List<TableName>> named = fresh.stream().map(this::namesIn).toList();
            Map<TableName, Located> located =
                    Located.find(session, named.stream().flatMap(List::stream).toList());
            Set<TableName> referrers = LargeObjects.referrers(session, located);
            Map<TableName, Long> sizes = Sizes.of(session, rootsOf(session, located));
            Map<Run, Set<TableName>> beyond = new HashMap<>();
            Function<Run, Set<TableName>> unwritable =
                    run -> beyond.computeIfAbsent(run, key -> Signals.beyond(session, run, located));
            requests.admit(
                    Streams.zip(
                                    fresh.stream(),
                                    named.stream(),
                                    (request, names) -> admission(
                                            request,
                                            names,
                                            located,
                                            referrers,
                                            sizes,
                                            runOf(request, names, given, unwritable)))
                            .toList(),
                    roles.epoch());
            onNewWork.run();
            sinceNewWork.reset().start();
        }
    }

    /** A partition stands for its root, also when it is to be dropped: the root's next version then lacks it. */
    private Requests.Admission admission(
            Request request,
            List<TableName> names,
            Map<TableName, Located> located,
            Set<TableName> referrers,
            Map<TableName, Long> sizes,
            @Nullable UUID run) {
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
                        : null,
                run);
    }

    /** A run holds its tables back for everybody, so it takes only those that its opener could lock anyway. */
    private @Nullable UUID runOf(
            Request request, List<TableName> names, Signals given, Function<Run, Set<TableName>> unwritable) {
        List<Run> named = given.namedBy(request);
        Optional<Run> joined = named.stream()
                .filter(run -> Collections.disjoint(names, unwritable.apply(run)))
                .findFirst();
        if (joined.isEmpty() && !named.isEmpty()) {
            notices.post(
                    Topic.REQUEST.about(request.id().toString()),
                    Units.some(names) + " is published apart from " + named.get(0) + ", since role "
                            + named.get(0).openedBy() + " has no right to UPDATE, DELETE or TRUNCATE it");
        }
        return joined.map(Run::id).orElse(null);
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
