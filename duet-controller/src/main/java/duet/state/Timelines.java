package duet.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import duet.model.Problem;
import duet.warehouse.Lineage;
import duet.warehouse.Session;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The latest timeline that each site's cluster has shown. A server on an earlier one has been replaced. */
public final class Timelines {
    private static final String CLUSTER = "cluster of ";
    private static final String TIMELINE = "timeline of ";
    /** One that a connection has met, and that the sites may not have been compared for yet. */
    private static final String MET = "timeline met in ";

    private final StateDatabase state;

    public Timelines(StateDatabase state) {
        this.state = state;
    }

    /** What has been recorded by now. */
    public Known known() {
        return new Known(new Readings(state).all());
    }

    /** The timelines as of one moment. */
    public record Known(Map<String, Long> readings) {
        /** Empty if a server may serve the site. */
        public Optional<String> objection(String site, Lineage lineage) {
            long latest = latest(site);
            return isOfCluster(site, lineage) && lineage.timeline() < latest
                    ? Optional.of(
                            "site " + site + " answers from timeline " + lineage.timeline()
                                    + ", and a server with timeline " + latest
                                    + " has taken over from that. Bring that server back or, to lose what only it has, run: duet init --adopt")
                    : Optional.empty();
        }

        /** Has a server that was replaced count as away, so that its older rows and grants go nowhere. */
        public void refuseReplaced(String site, Session session) {
            if (readings.containsKey(CLUSTER + site)) {
                refuseReplaced(site, Lineage.of(session));
            }
        }

        private void refuseReplaced(String site, Lineage lineage) {
            objection(site, lineage).ifPresent(why -> {
                throw Problem.UNAVAILABLE.error(why);
            });
        }

        private boolean isOfCluster(String site, Lineage lineage) {
            return Objects.equals(readings.get(CLUSTER + site), numberOf(lineage));
        }

        private long latest(String site) {
            return Math.max(readings.getOrDefault(TIMELINE + site, 0L), readings.getOrDefault(MET + site, 0L));
        }
    }

    /** Refuses a server that was replaced. Notes a later timeline before anything is read from it, since it may not stay for long. */
    public void admit(String site, Session session) {
        Known known = known();
        if (known.readings().containsKey(CLUSTER + site)) {
            Lineage lineage = Lineage.of(session);
            known.refuseReplaced(site, lineage);
            if (known.isOfCluster(site, lineage) && lineage.timeline() > known.latest(site)) {
                new Readings(state).recordAtLeast(MET + site, lineage.timeline());
            }
        }
    }

    public boolean isKnown(String site) {
        return new Readings(state).find(CLUSTER + site).isPresent();
    }

    public boolean isAsKnown(String site, Lineage lineage) {
        Map<String, Long> known = new Readings(state).all();
        return Objects.equals(known.get(CLUSTER + site), numberOf(lineage))
                && Objects.equals(known.get(TIMELINE + site), lineage.timeline());
    }

    public void record(String site, Lineage lineage) {
        Readings readings = new Readings(state);
        readings.record(TIMELINE + site, lineage.timeline());
        readings.forget(MET + site);
        readings.record(CLUSTER + site, numberOf(lineage));
    }

    /** Whichever server answers next counts as one that has taken over. */
    public void acceptAny(Collection<String> sites) {
        Readings readings = new Readings(state);
        sites.stream().filter(this::isKnown).forEach(site -> {
            readings.record(TIMELINE + site, 0);
            readings.forget(MET + site);
        });
    }

    private static long numberOf(Lineage lineage) {
        return Hashing.sha256().hashString(lineage.cluster(), UTF_8).asLong();
    }
}
