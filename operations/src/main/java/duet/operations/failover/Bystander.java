package duet.operations.failover;

import com.google.common.collect.Iterables;
import duet.config.Config;
import duet.sites.Site;
import duet.sites.Sites;
import duet.warehouse.site.Promotion;
import duet.warehouse.site.SiteRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A database that has the wanted primary already, and not by this kind of command, while others are yet to get it. */
public record Bystander(Config config, Site target, Promotion.Kind kind, long epoch) {
    public static Optional<Bystander> find(Config config, Sites sites, Site target, Promotion.Kind kind) {
        SiteRecord record = target.record();
        boolean isOwnWork = target.sessions()
                .call(session -> Promotion.find(session, record.epoch()))
                .filter(promotion -> promotion.kind() == kind)
                .isPresent();
        return record.role() == SiteRecord.Role.PRIMARY
                        && !isOwnWork
                        && Candidacy.of(config, sites, target).targetLeads()
                ? Optional.of(new Bystander(config, target, kind, record.epoch()))
                : Optional.empty();
    }

    /** The home database still runs the hooks for the others. Returns what has failed. */
    public List<String> accompany(Lockstep all) {
        String oldPrimary = target.sessions()
                .call(session -> Promotion.find(session, epoch))
                .map(Promotion::formerPrimary)
                .orElseGet(() -> Iterables.find(config.sites().keySet(), site -> !site.equals(target.name())));
        Hooks hooks = new Hooks(config.failover(), kind, oldPrimary, target.name(), epoch);
        List<String> failures = new ArrayList<>();
        if (kind == Promotion.Kind.FAILOVER) {
            all.meet();
            hooks.fence().ifPresent(failures::add);
        }
        return all.awaitOthers(target).withHooks(failures).after(hooks);
    }
}
