package duet.operations.failover;

import static java.util.Comparator.comparing;

import duet.config.Config;
import duet.sites.Attempt;
import duet.sites.Site;
import duet.sites.Sites;
import duet.state.Reports;
import duet.state.StateDatabase;
import duet.warehouse.site.SiteRecord;
import java.time.Duration;
import java.util.List;

/**
 * What the sites say of themselves, whether or not there is a primary among them.
 *
 * @param others those that answered in time
 * @param epoch the highest that any of them, or the state database, knows of
 */
public record Census(SiteRecord target, List<SiteRecord> others, long epoch) {
    static final Duration PATIENCE = Duration.ofSeconds(3);

    /** Only the target has to answer. */
    static Census take(Config config, Sites sites, Site target) {
        List<Attempt<SiteRecord>> asked = sites.all().stream()
                .filter(site -> !site.equals(target))
                .map(site -> new Attempt<>("site " + site.name(), PATIENCE, site::record))
                .toList();
        Attempt<Long> remembered = new Attempt<>("the state database", PATIENCE, () -> {
            try (StateDatabase state = openState(config)) {
                return new Reports(state).leader(config.timeouts().silence()).epoch();
            }
        });
        SiteRecord own = target.record();
        List<SiteRecord> others =
                asked.stream().flatMap(attempt -> attempt.value().stream()).toList();
        long epoch = others.stream().mapToLong(SiteRecord::epoch).reduce(own.epoch(), Math::max);
        return new Census(own, others, Math.max(epoch, remembered.value().orElse(0L)));
    }

    public static StateDatabase openState(Config config) {
        return new StateDatabase(config.stateDatabase(), "duet promotion", null);
    }

    /** Whether the target is the primary, and nobody knows of a later one. */
    boolean targetLeads() {
        return target.role() == SiteRecord.Role.PRIMARY && target.epoch() == epoch;
    }

    /** The other sites that are, or were, primaries and have not become standbys since. */
    List<SiteRecord> rivals() {
        return others.stream()
                .filter(site -> !site.canFollow(target.name()))
                .sorted(comparing(SiteRecord::ledEpoch).reversed())
                .toList();
    }

    List<SiteRecord> followers() {
        return others.stream().filter(site -> site.canFollow(target.name())).toList();
    }
}
