package duet.warehouse.site;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import duet.model.TableName;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.warehouse.Cells;
import duet.warehouse.Session;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** A standby's memory of what came from the primary, which tells "the primary dropped this" from "somebody made this here". */
public final class Carried {
    private static final String ACCESS = "ACCESS";

    /** Stored by name. */
    public enum Kind {
        ROLE,
        SCHEMA,
        DEFINITION,
        VIEW_OR_SEQUENCE,
        TABLE,
        /** See {@link WithheldLogins}. */
        WITHHELD_LOGIN,
        /** The statements that give a relation its archived grants. */
        WITHHELD_GRANTS,
        /** How this site prints a definition that came from another release. */
        ECHO
    }

    private Carried() {}

    /** A site that still has the first format of the duet schema remembers nothing. */
    public static boolean isKept(Session site) {
        return SiteSchema.hasTable(site, "carried");
    }

    /** Each object, with how long the primary has been without it, if it is. */
    public static Map<String, Optional<Duration>> read(Session site, Kind kind) {
        Map<String, Optional<Duration>> objects = new HashMap<>();
        if (isKept(site)) {
            site.forEach(
                    "select object, (extract(epoch from now() - min(since)) * 1000)::bigint from duet.carried where kind = ? group by 1",
                    row -> objects.put(
                            row.getString(1),
                            Optional.ofNullable(row.getObject(2, Long.class)).map(Duration::ofMillis)),
                    kind.name());
        }
        return objects;
    }

    public static Map<Kind, Set<String>> all(Session site) {
        return Maps.toMap(List.of(Kind.values()), kind -> read(site, kind).keySet());
    }

    /** What the primary was without when Duet last looked, and the standby still has. Roles have lost their rights already. */
    public static List<String> vacant(Session site) {
        return isKept(site)
                ? site.list(
                        "select distinct object from duet.carried where since is not null and kind not in (?, ?) order by 1",
                        row -> row.getString(1),
                        ACCESS,
                        Kind.ROLE.name())
                : List.of();
    }

    public static void add(Session site, Kind kind, Collection<String> objects, boolean vacant) {
        site.update(
                "insert into duet.carried select ?, unnest(?::text[]), case when ? then now() end",
                kind.name(),
                objects,
                vacant);
    }

    /** For the views that a load may have created beside its tables. */
    public static void addViews(Session site, List<Shape> views) {
        List<String> objects = views.stream()
                .filter(view -> view.root().kind() == Relation.Kind.VIEW)
                .map(view -> "view " + view.name())
                .toList();
        if (!objects.isEmpty()) {
            add(site, Kind.VIEW_OR_SEQUENCE, objects, false);
        }
    }

    public static void remove(Session site, Kind kind, Collection<String> objects) {
        site.update(
                "delete from duet.carried where kind = ? and object in (select unnest(?::text[]))",
                kind.name(),
                objects);
    }

    /** What a new primary had received, its follower has from the same source. */
    public static void inherit(Session follower, Map<Kind, Set<String>> ofPrimary, Collection<TableName> inItsLedger) {
        Map<Kind, Set<String>> own = all(follower);
        follower.execute("delete from duet.carried");
        own.forEach((kind, objects) ->
                add(follower, kind, Sets.union(objects, ofPrimary.getOrDefault(kind, Set.of())), false));
        add(
                follower,
                Kind.TABLE,
                inItsLedger.stream().map(table -> "table " + table).toList(),
                false);
    }

    /** The primary's time as of which the standby has the owners, grants and policies of all its tables. */
    public static Optional<Instant> accessAsOf(Session site) {
        return isKept(site) ? accessAsOfLater(site).get() : Optional.empty();
    }

    /** Likewise, along with the next statement, of a site that is known to keep it. */
    public static Supplier<Optional<Instant>> accessAsOfLater(Session site) {
        Supplier<List<Instant>> times =
                site.later("select since from duet.carried where kind = ?", row -> Cells.instant(row, 1), ACCESS);
        return () -> times.get().stream().max(Comparator.naturalOrder());
    }

    public static void noteAccessAsOf(Session site, Instant time) {
        site.update("delete from duet.carried where kind = ?", ACCESS);
        site.update("insert into duet.carried values (?, '', ?)", ACCESS, time);
    }
}
