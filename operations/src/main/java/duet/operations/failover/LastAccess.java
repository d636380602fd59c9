package duet.operations.failover;

import static java.util.Objects.requireNonNull;

import duet.model.TableName;
import duet.sites.Attempt;
import duet.sites.Site;
import duet.warehouse.Session;
import duet.warehouse.schema.SchemaReport;
import duet.warehouse.shape.Audience;
import duet.warehouse.site.Carried;
import duet.warehouse.site.WithheldLogins;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a failover has to say about who can read what on the site that it promotes. */
final class LastAccess {
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final Pattern RELATION = Pattern.compile("(?s)(?:table|view) (.*)");

    private final List<SchemaReport> syncs;
    private final List<String> changes = new ArrayList<>();
    private final Map<String, Set<String>> readers;

    /** @param syncs the last ones with a primary that still answered */
    LastAccess(Site target, List<SchemaReport> syncs, Consumer<String> say) {
        this.syncs = syncs;
        for (SchemaReport sync : syncs) {
            changes.addAll(sync.access());
            sync.failed().forEach(failure -> changes.add(failure.object() + ": NOT carried: " + failure.reason()));
        }
        Attempt<Map<String, Set<String>>> asked = new Attempt<>(
                "site " + target.name(), PATIENCE, () -> target.sessions().call(this::readersOfDeparted));
        asked.failure().ifPresent(why -> say.accept("Cannot tell who can read the dropped tables: " + why));
        readers = asked.value().orElse(Map.of());
    }

    void add(List<String> more) {
        changes.addAll(more);
    }

    List<String> changes(Session target) {
        return Stream.concat(
                        changes.stream(),
                        WithheldLogins.of(target).stream()
                                .filter(role -> syncs.isEmpty())
                                .map(
                                        role -> role
                                                + ": can log in and has its grants, as the archive had it when this site was seeded"))
                .toList();
    }

    /** A dry run has recorded nothing of what it found. */
    List<String> departed(Session target) {
        Set<String> departed = new TreeSet<>(Carried.vacant(target));
        syncs.forEach(sync -> departed.addAll(sync.postponed()));
        return List.copyOf(departed);
    }

    Map<String, Set<String>> readers() {
        return readers;
    }

    private Map<String, Set<String>> readersOfDeparted(Session target) {
        Map<TableName, String> objects = new HashMap<>();
        for (String object : departed(target)) {
            Matcher relation = RELATION.matcher(object);
            if (relation.matches()) {
                objects.put(TableName.parse(relation.group(1)), object);
            }
        }
        Map<String, Set<String>> found = new TreeMap<>();
        Audience.readersOf(target, objects.keySet())
                .forEach((name, roles) -> found.put(requireNonNull(objects.get(name)), roles));
        return found;
    }
}
