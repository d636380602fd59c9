package duet.operations.failover;

import duet.config.Config;
import duet.sites.Attempt;
import duet.sites.Roles;
import duet.sites.Site;
import duet.sites.Sites;
import duet.sites.roles.Fence;
import duet.sites.roles.Following;
import duet.state.Notices;
import duet.state.SiteRoles;
import duet.state.StateDatabase;
import duet.state.StateOwner;
import duet.state.Topic;
import duet.warehouse.site.Promotion;
import duet.warehouse.site.Publications;
import duet.warehouse.site.SiteRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The steps after a promotion's commit. Each can be repeated, and none can undo it. */
final class Aftermath {
    private static final Duration FOLLOWING = Duration.ofSeconds(20);

    private Aftermath() {}

    /** Returns the failures that running the command again would repair. The controller repairs the rest. */
    static List<String> complete(
            Config config,
            Sites sites,
            Site primary,
            Promotion promotion,
            List<SiteRecord> followers,
            Shortfalls earlier,
            Consumer<String> say) {
        Roles roles = new Roles(primary, promotion.epoch(), List.of());
        List<Attempt<Boolean>> steps = new ArrayList<>();
        steps.add(Attempt.to("the state database", Duration.ofSeconds(1), () -> tellState(config, primary, promotion)));
        followers.forEach(site -> steps.add(
                Attempt.to("site " + site.name(), FOLLOWING, () -> Following.start(roles, sites.get(site.name())))));
        Attempt<List<String>> publications = new Attempt<>(
                "the publications", FOLLOWING, () -> primary.sessions().call(Publications::takeUp));
        publications.value().orElse(List.of()).forEach(say);
        publications.failure().ifPresent(why -> say.accept("Left to the controller: " + why));
        List<String> failures = List.of();
        if (!promotion.finished()) {
            failures = earlier.after(new Hooks(
                    config.failover(), promotion.kind(), promotion.formerPrimary(), primary.name(), promotion.epoch()));
            if (failures.isEmpty()) {
                primary.sessions().run(promotion::markFinished);
            }
        }
        steps.forEach(step -> step.failure().ifPresent(why -> say.accept("Left to the controller: " + why)));
        return failures;
    }

    /** So that the status is right even while no controller runs. */
    private static void tellState(Config config, Site primary, Promotion promotion) {
        try (StateDatabase state = StateOwner.open(config, "duet promotion")) {
            boolean leftBehind = !promotion.planned() && !promotion.finished();
            new SiteRoles(state)
                    .recordPromotion(
                            primary.name(),
                            promotion.epoch(),
                            leftBehind ? List.of(promotion.formerPrimary()) : List.of());
            if (leftBehind) {
                new Notices(state)
                        .post(
                                Topic.FORMER_PRIMARY.about(promotion.formerPrimary()),
                                Fence.notice(promotion.formerPrimary(), promotion.fenced()));
            }
        }
    }
}
