package duet.warehouse.schema;

import duet.warehouse.Session;
import duet.warehouse.site.Publications;
import java.util.List;
import java.util.Set;

/** Has a standby record the primary's publications. A site that an archive is restored to gets those that it lacks. */
final class PublicationSync {
    private PublicationSync() {}

    static void run(List<Publications.Step> wanted, Session site, StandbyWriter writer) {
        if (!Publications.areDormant(site)) {
            Set<Publications.Step> present = Set.copyOf(Publications.read(site));
            writer.apply(wanted.stream()
                    .filter(step -> !present.contains(step))
                    .map(step -> Change.of(step.object(), "create", site, List.of(List.of(step.sql()))))
                    .toList());
        } else if (!wanted.equals(Publications.recorded(site))) {
            writer.apply(List.of(new Change(
                    "publications", "record for a promotion", List.of(() -> Publications.record(site, wanted)))));
        }
    }
}
