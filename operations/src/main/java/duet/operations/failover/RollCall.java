package duet.operations.failover;

import duet.sites.Attempt;
import duet.sites.Census;
import duet.sites.Site;
import duet.sites.roles.Fence;
import duet.warehouse.site.Promotion;
import duet.warehouse.site.SiteRecord;
import java.util.List;
import java.util.Optional;

/** What each site says of itself, for when no controller keeps the state current. */
public final class RollCall {
    private RollCall() {}

    public static List<String> of(List<Site> sites) {
        Census census = Census.ofThoseAwake(sites);
        List<Attempt<String>> answers = sites.stream()
                .map(site -> new Attempt<>(
                        "site " + site.name(), Census.PATIENCE, () -> describe(site, census.record(site))))
                .toList();
        return answers.stream()
                .flatMap(answer -> answer.value().or(answer::failure).stream())
                .toList();
    }

    private static String describe(Site site, SiteRecord record) {
        if (record.successor() != null) {
            return record.describe()
                    + ", with its writers stopped by a switchover. If that has died, repeat it or run: duet run";
        }
        Optional<Promotion> promotion = record.role() == SiteRecord.Role.PRIMARY && record.upstream() != null
                ? site.sessions().call(session -> Promotion.find(session, record.epoch()))
                : Optional.empty();
        return record.describe()
                + promotion
                        .map(made -> ". Site " + made.formerPrimary() + " is "
                                + Fence.notice(made.formerPrimary(), made.fenced()))
                        .orElse("");
    }
}
