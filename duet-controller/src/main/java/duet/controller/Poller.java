package duet.controller;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Request;
import duet.model.TableName;
import duet.sites.Roles;
import duet.state.Notices;
import duet.state.Requests;
import duet.state.StateDatabase;
import duet.warehouse.site.RequestQueue;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** Copies new requests from the primary's queue into the state. */
final class Poller implements Runnable {
    private static final Duration NOTE_POLL_EVERY = Duration.ofSeconds(1);

    private final Roles roles;
    private final Requests requests;
    private final Notices notices;
    private final Destinations destinations;
    private final Runnable onNewWork;
    private final Stopwatch sinceNoted = Stopwatch.createStarted();
    private Set<UUID> queued = Set.of();
    private String digest = "";

    Poller(Roles roles, StateDatabase state, Destinations destinations, Runnable onNewWork) {
        this.roles = roles;
        this.requests = new Requests(state);
        this.notices = new Notices(state);
        this.destinations = destinations;
        this.onNewWork = onNewWork;
    }

    /** The requests that the last poll saw. */
    Set<UUID> queued() {
        return queued;
    }

    @Override
    public void run() {
        roles.primary().sessions().run(session -> {
            if (!RequestQueue.digest(session).equals(digest)) {
                Set<UUID> seen = new HashSet<>();
                digest = RequestQueue.read(session, page -> {
                    admit(page.stream()
                            .filter(request -> !queued.contains(request.id()))
                            .toList());
                    page.forEach(request -> seen.add(request.id()));
                });
                queued = seen;
            }
        });
        if (sinceNoted.elapsed().compareTo(NOTE_POLL_EVERY) >= 0) {
            requests.markPolled();
            sinceNoted.reset().start();
        }
    }

    private void admit(List<Request> fresh) {
        if (!fresh.isEmpty()) {
            requests.admit(Lists.transform(fresh, this::admission), roles.epoch());
            onNewWork.run();
        }
    }

    private Requests.Admission admission(Request request) {
        try {
            if (request.tables().size() > Request.MOST_TABLES) {
                throw Problem.REFUSED.error("a group may have at most " + Request.MOST_TABLES + " tables");
            }
            List<TableName> tables = request.tables().stream()
                    .map(TableName::parse)
                    .distinct()
                    .sorted()
                    .toList();
            return new Requests.Admission(request, tables, destinations.wanting(tables));
        } catch (DuetException e) {
            // Only rows that went around the queue's trigger or its functions get here.
            notices.post(
                    "request " + request.id(), "refused a request by " + request.requestedBy() + ": " + e.getMessage());
            return new Requests.Admission(request, List.of(), List.of());
        }
    }
}
