package duet.controller;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.config.Config;
import duet.model.DuetException;
import duet.model.JobId;
import duet.model.Problem;
import duet.sites.Site;
import duet.sites.Sites;
import duet.state.Leadership;
import duet.warehouse.site.Seat;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * This controller's seats in the sites. The primary's decides who leads, and whoever has it takes the standbys'. They
 * outlast a term, so that no other controller slips in at a promotion or a rejoin.
 */
final class Seats implements AutoCloseable {
    private final Sites sites;
    private final Duration patience;
    private final String holder = JobId.random().value().substring(0, 8) + " "
            + ProcessHandle.current().pid() + "@" + Leadership.hostName();
    private final Map<String, Place> places = new ConcurrentHashMap<>();
    private volatile boolean closed;

    Seats(Config config) {
        sites = new Sites(config, "duet seats");
        patience = config.timeouts().silence();
    }

    /** Keeps or gets the seat, unless another controller has it. Returns why this one must then stand down. */
    Optional<String> ask(Site site) {
        return placeIn(site)
                .sit(Seat::rival)
                .map(
                        rival -> "standing down: controller " + rival + " leads site " + site.name()
                                + ", and uses another state database. Stop one of the two, or give both the same state_database");
    }

    /** Throws, and gives up all its seats, if another controller has the primary's. */
    void requireLead(Site primary) {
        ask(primary).ifPresent(why -> {
            giveUp();
            throw Problem.UNAVAILABLE.error(why);
        });
    }

    /** Only for whoever has the primary's. */
    void take(Site standby) {
        placeIn(standby).sit(seat -> Optional.empty());
    }

    /** Work that would harm another leader's. A site whose database is away takes no seat back, nor gives one. */
    Runnable whileSeated(Site site, Runnable work) {
        return () -> {
            try {
                // This process may have been frozen since it last asked.
                if (placeIn(site).given && ask(site).isPresent()) {
                    return;
                }
            } catch (DuetException e) {
                LoggerFactory.getLogger(Seats.class).debug("cannot ask site {}", site.name(), e);
            }
            if (placeIn(site).given) {
                work.run();
            }
        };
    }

    void giveUp() {
        places.values().forEach(Place::leave);
        places.clear();
    }

    @Override
    public void close() {
        closed = true;
        giveUp();
        sites.close();
    }

    private Place placeIn(Site site) {
        return places.computeIfAbsent(site.name(), Place::new);
    }

    private final class Place {
        private final String site;
        private volatile @Nullable Seat seat;
        private volatile boolean given;
        private volatile boolean left;

        Place(String site) {
            this.site = site;
        }

        @CanIgnoreReturnValue
        synchronized Optional<String> sit(Function<Seat, Optional<String>> findRival) {
            if (isKept()) {
                return Optional.empty();
            }
            Seat asked = new Seat(sites.databaseOf(site), holder, patience);
            try {
                Optional<String> rival = findRival.apply(asked);
                given = rival.isEmpty();
                if (given) {
                    asked.take();
                    seat = asked;
                }
                return rival;
            } finally {
                if (seat == null || left || closed) {
                    asked.close();
                }
            }
        }

        /** It does not wait for a site that is silent. */
        void leave() {
            left = true;
            Optional.ofNullable(seat).ifPresent(Seat::close);
        }

        private boolean isKept() {
            Seat held = seat;
            try {
                if (held != null) {
                    held.keep();
                }
            } catch (DuetException e) {
                requireNonNull(held).close();
                seat = null;
            }
            return seat != null;
        }
    }
}
