package duet.sites.compare;

import com.google.common.collect.Maps;
import duet.model.Request;
import duet.model.TableName;
import duet.sites.Site;
import duet.warehouse.site.RequestQueue;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** Enqueues the tables that a comparison found wanting. */
public final class Repairs {
    private Repairs() {}

    public static List<UUID> enqueue(Site primary, List<Finding> findings, String run) {
        Map<TableName, Boolean> inFull = new TreeMap<>();
        findings.stream()
                .filter(Finding::needsCopy)
                .forEach(finding -> inFull.merge(finding.table(), finding.isDamage(), Boolean::logicalOr));
        return primary.sessions()
                .call(session -> Stream.of(true, false)
                        .flatMap(full -> RequestQueue.add(
                                session,
                                Maps.filterValues(inFull, full::equals).keySet().stream()
                                        .map(List::of)
                                        .toList(),
                                run,
                                Request.LOW_PRIORITY,
                                full)
                                .stream())
                        .toList());
    }
}
