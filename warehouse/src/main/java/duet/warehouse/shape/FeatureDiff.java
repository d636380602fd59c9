package duet.warehouse.shape;

import duet.model.shape.Feature;
import duet.model.shape.Relation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * How the features of a relation on the standby differ from the wanted ones.
 *
 * @param renamed each local feature that lacks only the right name, with the wanted one
 */
record FeatureDiff(List<Feature> surplus, Map<Feature, Feature> renamed, List<Feature> missing) {
    private static final String NOT_VALID = " NOT VALID";

    static FeatureDiff between(Relation local, Relation wanted) {
        List<Feature> surplus = new ArrayList<>(local.allFeatures());
        if (lacksItsBounds(wanted)) {
            surplus.removeIf(feature -> feature.kind() == Feature.Kind.CHECK);
        }
        List<Feature> unmatched = new ArrayList<>();
        for (Feature feature : wanted.allFeatures()) {
            if (!surplus.removeIf(own -> own.name().equals(feature.name()) && alike(own, feature))) {
                unmatched.add(feature);
            }
        }
        Map<Feature, Feature> renamed = new LinkedHashMap<>();
        List<Feature> missing = new ArrayList<>();
        for (Feature feature : unmatched) {
            Optional<Feature> twin = surplus.stream()
                    .filter(own ->
                            canBeRenamed(local, own) && alike(own, feature) && own.inherited() == feature.inherited())
                    .findFirst();
            if (twin.isPresent()) {
                surplus.remove(twin.get());
                renamed.put(twin.get(), feature);
            } else {
                missing.add(feature);
            }
        }
        return new FeatureDiff(surplus, renamed, missing);
    }

    /** Whether it must be away while rows are loaded: it could refuse one of the primary's rows, or act on them. */
    static boolean hindersLoad(Feature feature) {
        return switch (feature.kind()) {
            case CHECK -> isNotValid(feature);
            case TRIGGER_STATE, RULE_STATE -> feature.definition().startsWith("ENABLE");
            default -> false;
        };
    }

    /** Whether the primary has tested all rows against it. */
    static boolean isProven(Feature constraint) {
        return !isNotValid(constraint) && !constraint.definition().endsWith(" NOT ENFORCED");
    }

    private static boolean isNotValid(Feature constraint) {
        return constraint.definition().endsWith(NOT_VALID);
    }

    static boolean hasIndex(Feature feature) {
        return feature.kind() == Feature.Kind.INDEX || feature.kind() == Feature.Kind.KEY;
    }

    /** A partition that was created after its parent's NOT VALID check has it as a valid one. */
    boolean lacksOnlyValidation(Feature wanted) {
        return wanted.kind() == Feature.Kind.CHECK
                && surplus.stream()
                        .anyMatch(own -> own.inherited()
                                && own.name().equals(wanted.name())
                                && own.definition().equals(wanted.definition() + NOT_VALID));
    }

    boolean isEmpty() {
        return surplus.isEmpty() && renamed.isEmpty() && missing.isEmpty();
    }

    /** Manifests of release 0.2.0 leave out the checks of a Greenplum 6 partition, which hold its bounds. */
    private static boolean lacksItsBounds(Relation wanted) {
        return ClassicPartitions.isOne(wanted)
                && wanted.features().stream().noneMatch(feature -> feature.kind() == Feature.Kind.CHECK);
    }

    private static boolean canBeRenamed(Relation relation, Feature feature) {
        return hasIndex(feature)
                || (feature.kind() == Feature.Kind.FOREIGN_KEY && feature.inherited())
                || (feature.kind() == Feature.Kind.CHECK && ClassicPartitions.isOne(relation));
    }

    private static boolean alike(Feature one, Feature other) {
        return one.kind() == other.kind()
                && SqlText.comparable(one.definition()).equals(SqlText.comparable(other.definition()))
                && Objects.equals(one.target(), other.target());
    }
}
