package duet.sites.compare;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import duet.model.Evidence;
import duet.model.TableName;
import duet.sites.Site;
import duet.warehouse.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Texts that change whenever a table's rows or definition do. */
public final class Stamps {
    private Stamps() {}

    /** Leaves out the tables that are locked. One that has no cheaper evidence is read whole. */
    public static Map<TableName, String> of(Site site, List<TableName> tables, Consumer<Session> guard) {
        Map<TableName, String> stamps = new HashMap<>();
        for (List<TableName> some : Lists.partition(tables, Comparison.TABLES_AT_ONCE)) {
            List<TableName> opaque = new ArrayList<>();
            new Inspector(site, Inspector.Depth.GLANCE, Map.of(), some, guard)
                    .inspected()
                    .forEach((table, found) -> {
                        if (found.fingerprints().contains("")) {
                            opaque.add(table);
                        } else {
                            stamps.put(table, found.stamp());
                        }
                    });
            new Inspector(site, Inspector.Depth.ROWS, Map.of(), opaque, guard)
                    .inspected()
                    .forEach((table, found) -> stamps.put(table, found.stamp() + new TreeMap<>(found.hashes())));
        }
        return stamps;
    }

    /** Leaves out the tables that are locked, and reads no values of a large one. */
    public static Map<TableName, Evidence> evidenceOf(Site site, List<TableName> tables, Consumer<Session> guard) {
        return Map.copyOf(Maps.transformValues(
                new Inspector(site, Inspector.Depth.GLANCE, Map.of(), tables, guard).inspected(),
                found -> Evidence.of(Evidence.digestOf(found.shape()), found.fingerprints().stream())));
    }
}
