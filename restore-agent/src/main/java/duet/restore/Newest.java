package duet.restore;

import static java.util.Comparator.comparing;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import duet.model.Drop;
import duet.model.Folder;
import duet.model.Manifest;
import duet.model.Piece;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.shape.Shape;
import duet.warehouse.Session;
import duet.warehouse.shape.PresentAccess;
import duet.warehouse.site.LedgerEntry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Of several versions, each table at its newest, unless the standby already has that. */
record Newest(List<Arrival> copies, Map<Drop, Manifest> drops, List<Shape> views) {
    static Newest of(List<Manifest> versions, Map<TableName, LedgerEntry> ledger) {
        Set<TableName> seen = new HashSet<>();
        List<Arrival> copies = new ArrayList<>();
        Map<Drop, Manifest> drops = new LinkedHashMap<>();
        Map<TableName, Shape> views = new LinkedHashMap<>();
        for (Manifest version : versions.stream()
                .sorted(comparing(Manifest::version).reversed())
                .toList()) {
            Predicate<TableName> wanted = name -> seen.add(name) && !holds(ledger.get(name), version);
            version.tables().stream()
                    .filter(table -> wanted.test(table.name()))
                    .forEach(table -> copies.add(new Arrival(version, table)));
            version.drops().stream()
                    .filter(drop -> wanted.test(drop.table()))
                    .forEach(drop -> drops.put(drop, version));
            version.views().forEach(view -> views.putIfAbsent(view.name(), view));
        }
        return new Newest(copies, drops, List.copyOf(views.values()));
    }

    static boolean holds(@Nullable LedgerEntry entry, Manifest version) {
        if (entry == null || version.version().isAfter(entry.version())) {
            return false;
        }
        if (entry.version().epoch() == version.version().epoch()
                && entry.snapshotAt().isBefore(version.source().snapshotAt())) {
            throw Problem.REFUSED.error(
                    entry.table(),
                    "the standby holds version " + entry.version() + ", but version " + version.version()
                            + " was dumped later. If the primary was restored from a backup, run: duet init");
        }
        return true;
    }

    /** Owners, grants and policies also travel on their own, and an older version must not bring back what was revoked. */
    Newest withNewerAccess(Session standby, Instant asOf) {
        List<Shape> older = copies.stream()
                .filter(arrival -> arrival.version().source().snapshotAt().isBefore(asOf))
                .map(arrival -> arrival.table().shape())
                .toList();
        return with(new PresentAccess(standby, older).kept());
    }

    /** Nor must an archived one. */
    Newest withPresentAccess(Session site) {
        return with(new PresentAccess(
                        site, Lists.transform(copies, arrival -> arrival.table().shape()))
                .keptForPresentRoles());
    }

    private Newest with(List<Shape> changed) {
        Map<TableName, Shape> shapes = Maps.uniqueIndex(changed, Shape::name);
        return new Newest(
                copies.stream()
                        .map(arrival -> arrival.with(shapes.getOrDefault(
                                arrival.table().name(), arrival.table().shape())))
                        .toList(),
                drops,
                views);
    }

    /** With the sealed manifest in the place of each outline. */
    Newest sealed(UnaryOperator<Manifest> confirm) {
        Map<Folder, Manifest> confirmed = new HashMap<>();
        return new Newest(
                copies.stream()
                        .map(arrival -> {
                            Manifest version = confirmed.computeIfAbsent(
                                    arrival.version().folder(), folder -> confirm.apply(arrival.version()));
                            return arrival.table().pieces().noneMatch(Piece::isOpen)
                                    ? arrival
                                    : new Arrival(
                                                    version,
                                                    version.tables().stream()
                                                            .filter(table -> table.name()
                                                                    .equals(arrival.table()
                                                                            .name()))
                                                            .findAny()
                                                            .orElseThrow())
                                            .with(arrival.table().shape());
                        })
                        .toList(),
                drops,
                views);
    }

    boolean isEmpty() {
        return copies.isEmpty() && drops.isEmpty();
    }
}
