package duet.operations.check;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import duet.model.Problem;
import duet.sites.Site;
import duet.warehouse.Collations;
import duet.warehouse.ServerFacts;
import duet.warehouse.Session;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** Compares two sites in what Duet does not copy. */
record SiteDifferences(Site one, Site other) {
    void addTo(Checks checks) {
        String subject = one.name() + " and " + other.name();
        checks.run(
                "encoding",
                subject,
                "Create the standby's database again, in the primary's encoding",
                () -> same(session -> Map.of("the encoding", session.server().encoding())));
        checks.run("extensions", subject, "Install their packages on that site's hosts", () -> {
            requireExtensions(one, other);
            requireExtensions(other, one);
            return "each can have the other's";
        });
        checks.run(
                Preflight.SETTINGS,
                subject,
                "Copies work as it is, but ETL may behave differently after a failover. Set them alike",
                () -> same(ServerFacts::settings));
        checks.run(
                Preflight.SETTINGS,
                "of collations in " + subject,
                "Text may sort and compare differently after a failover, and a key or a partition may refuse the primary's rows. Use the same locales and libraries in both",
                () -> {
                    Set<String> used = new TreeSet<>(one.sessions().call(Collations::inUse));
                    used.addAll(other.sessions().call(Collations::inUse));
                    return same(session -> Collations.describe(session, used));
                });
    }

    private String same(Function<Session, Map<String, String>> facts) {
        String differences = Maps.difference(
                        one.sessions().call(facts), other.sessions().call(facts))
                .entriesDiffering()
                .entrySet()
                .stream()
                .map(fact -> fact.getKey() + " is '" + fact.getValue().leftValue() + "' in " + one.name() + " and '"
                        + fact.getValue().rightValue() + "' in " + other.name())
                .collect(joining("; "));
        if (!differences.isEmpty()) {
            throw Problem.REFUSED.error(differences);
        }
        return "the same";
    }

    private static void requireExtensions(Site of, Site in) {
        Set<String> lacking = Sets.difference(
                of.sessions().call(ServerFacts::extensions), in.sessions().call(ServerFacts::possibleExtensions));
        if (!lacking.isEmpty()) {
            throw Problem.REFUSED.error("site " + in.name() + " cannot create " + String.join(", ", lacking));
        }
    }
}
