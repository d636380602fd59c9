package duet.operations.failover;

import static java.util.Comparator.comparing;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.config.Config;
import duet.model.DuetException;
import duet.operations.check.Releases;
import duet.sites.Attempt;
import duet.sites.Census;
import duet.sites.Site;
import duet.sites.Sites;
import duet.state.Reports;
import duet.state.StateOwner;
import duet.warehouse.site.SiteRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/**
 * How a site that is to be promoted stands among the others.
 *
 * @param others those of its installation that answered in time
 * @param epoch the highest that any of them, or the state database, knows of
 */
record Candidacy(SiteRecord target, List<SiteRecord> others, long epoch) {
    /** Only the target has to answer. */
    static Candidacy of(Config config, Sites sites, Site target) {
        Attempt<Long> remembered = StateOwner.attempt(
                config,
                "duet promotion",
                Census.PATIENCE,
                state -> new Reports(state).leader(config.timeouts().silence()).epoch());
        Census census = Census.ofThoseAwake(sites.all(), target);
        SiteRecord own = census.record(target);
        List<SiteRecord> others = new ArrayList<>();
        for (Site site : sites.all()) {
            try {
                if (!site.equals(target)) {
                    others.add(census.record(site));
                }
            } catch (DuetException e) {
                LoggerFactory.getLogger(Candidacy.class).debug("going on without site {}", site.name(), e);
            }
        }
        long epoch = others.stream().mapToLong(SiteRecord::epoch).reduce(own.epoch(), Math::max);
        return new Candidacy(own, others, Math.max(epoch, remembered.value().orElse(0L)));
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

    /** Warns of each site that answers with an older release than the target's, and returns the warnings. */
    @CanIgnoreReturnValue
    List<String> sayClosedWays(Sites sites, Consumer<String> say) {
        return others.stream()
                .map(other -> new Releases(sites.get(target.name()), sites.get(other.name())))
                .map(releases ->
                        new Attempt<>("site " + releases.standby().name(), Census.PATIENCE, () -> releases.warn(say)))
                .toList()
                .stream()
                .flatMap(asked -> asked.value().orElse(Optional.empty()).stream())
                .toList();
    }

    List<SiteRecord> followers() {
        return others.stream().filter(site -> site.canFollow(target.name())).toList();
    }
}
