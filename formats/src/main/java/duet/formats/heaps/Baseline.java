package duet.formats.heaps;

import duet.model.Json;
import duet.model.shape.Feature;
import duet.model.shape.Relation;
import duet.warehouse.heaps.Buckets;
import duet.warehouse.heaps.Horizon;
import duet.warehouse.heaps.UniqueKey;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * A heap as one dump saw it.
 *
 * @param rules a digest of all that can refuse one of its rows
 */
record Baseline(String rules, Horizon horizon, Buckets buckets) {
    private static final Set<Feature.Kind> REFUSING = EnumSet.of(
            Feature.Kind.NOT_NULL,
            Feature.Kind.NOT_NULL_TRAIT,
            Feature.Kind.CHECK,
            Feature.Kind.KEY,
            Feature.Kind.INDEX);

    /** A restore takes a table through all the states of its chain, under the last one's definition. */
    static String rulesOf(Relation table, UniqueKey key) {
        return Json.digest(List.of(
                key,
                table.allFeatures().stream()
                        .filter(feature -> REFUSING.contains(feature.kind()))
                        .map(feature ->
                                (feature.kind() == Feature.Kind.NOT_NULL ? feature.name() : "") + feature.definition())
                        .sorted()
                        .toList()));
    }
}
