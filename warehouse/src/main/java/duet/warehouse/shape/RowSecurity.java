package duet.warehouse.shape;

import static java.util.Comparator.comparing;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import duet.model.shape.Feature;
import duet.model.shape.Relation;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A table's policies, and the switches that put them in force. */
record RowSecurity(List<Feature> features) {
    private static final Set<Feature.Kind> KINDS = EnumSet.of(
            Feature.Kind.ROW_SECURITY,
            Feature.Kind.FORCED_ROW_SECURITY,
            Feature.Kind.POLICY,
            Feature.Kind.POLICY_COMMENT);
    private static final String RESTRICTIVE = "AS RESTRICTIVE ";

    /** As the server prints it, so that it compares equal once it is there. */
    private static final String DENIAL = RESTRICTIVE + "FOR ALL TO PUBLIC USING (false)";

    static RowSecurity of(Relation relation) {
        return new RowSecurity(relation.features().stream()
                .filter(feature -> KINDS.contains(feature.kind()))
                .toList());
    }

    List<Feature> policies() {
        return features.stream()
                .filter(feature -> feature.kind() == Feature.Kind.POLICY)
                .toList();
    }

    /** Does without these policies and shows no more rows for it: a restrictive one gives way to one that denies all. */
    RowSecurity closedWithout(Predicate<Feature> unusable) {
        List<Feature> left = new ArrayList<>(features);
        for (Feature policy : policies()) {
            if (unusable.test(policy)) {
                left.removeIf(feature -> feature.name().equals(policy.name()));
                if (policy.definition().startsWith(RESTRICTIVE)) {
                    left.add(Feature.of(Feature.Kind.POLICY, policy.name(), DENIAL));
                }
            }
        }
        return new RowSecurity(left);
    }

    Relation onto(Relation relation) {
        return relation.withFeatures(Stream.concat(
                        relation.features().stream().filter(feature -> !KINDS.contains(feature.kind())),
                        features.stream())
                .sorted(comparing(Feature::kind).thenComparing(Feature::name))
                .toList());
    }

    /** In words, what it takes to get from this to the other. */
    List<String> stepsTo(RowSecurity wanted) {
        return changesTo(wanted, feature -> "remove " + words(feature), feature -> "add " + words(feature));
    }

    List<String> changesTo(RowSecurity wanted, Function<Feature, String> removal, Function<Feature, String> addition) {
        return Stream.concat(
                        Lists.reverse(beyond(wanted)).stream().map(removal),
                        wanted.beyond(this).stream().map(addition))
                .toList();
    }

    private List<Feature> beyond(RowSecurity other) {
        return features.stream()
                .filter(feature -> !other.features.contains(feature))
                .sorted(comparing(Feature::kind))
                .toList();
    }

    private static String words(Feature feature) {
        return (Ascii.toLowerCase(feature.kind().name()).replace('_', ' ') + " " + feature.name()).strip();
    }
}
