package duet.warehouse.schema;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import duet.warehouse.Session;
import duet.warehouse.site.Carried;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Tells which of the standby's objects the primary has dropped, and for how long it has been without them. */
final class Departures {
    /** Restoring an archived schema drops nothing. */
    private final @Nullable Session primary;

    private final Session standby;
    private final StandbyWriter writer;
    private final SyncOptions options;
    private boolean held;

    Departures(@Nullable Session primary, Session standby, StandbyWriter writer, SyncOptions options) {
        this.primary = primary;
        this.standby = standby;
        this.writer = writer;
        this.options = options;
    }

    /** From here on nothing is due, since the primary looks damaged. */
    void hold() {
        held = true;
    }

    SyncOptions.Occasion occasion() {
        return options.occasion();
    }

    boolean isHeld() {
        return held;
    }

    Set<String> due(Carried.Kind kind, Set<String> onPrimary, Set<String> onStandby) {
        Map<String, Duration> vacant =
                observe(kind, Sets.intersection(onStandby, onPrimary), Sets.difference(onStandby, onPrimary), Set.of());
        return held ? Set.of() : Maps.filterValues(vacant, options::isDue).keySet();
    }

    /**
     * Brings the standby's memory up to date, and returns for how long each of its carried objects has been absent.
     *
     * @param delivered absent ones that are known to be Duet's in another way
     */
    Map<String, Duration> observe(Carried.Kind kind, Set<String> shared, Set<String> absent, Set<String> delivered) {
        if (primary == null) {
            adopt(kind, shared);
            return Map.of();
        }
        Map<String, Optional<Duration>> known = Carried.read(standby, kind);
        Set<String> inherited = options.occasion() == SyncOptions.Occasion.REJOIN
                ? Carried.read(primary, kind).keySet()
                : Set.of();
        Map<String, Duration> vacant = new TreeMap<>();
        absent.stream()
                .filter(object -> known.containsKey(object) || delivered.contains(object) || inherited.contains(object))
                .forEach(object -> vacant.put(
                        object, known.getOrDefault(object, Optional.empty()).orElse(Duration.ZERO)));
        Set<String> wasVacant = Maps.filterValues(known, Optional::isPresent).keySet();
        Set<String> present = Set.copyOf(Sets.difference(shared, Sets.difference(known.keySet(), wasVacant)));
        Set<String> newlyVacant = Set.copyOf(Sets.difference(vacant.keySet(), wasVacant));
        Set<String> outdated = known.keySet().stream()
                .filter(object -> wasVacant.contains(object) ? !vacant.containsKey(object) : !shared.contains(object))
                .collect(toSet());
        if (!(present.isEmpty() && newlyVacant.isEmpty() && outdated.isEmpty())) {
            writer.remember(() -> {
                Carried.remove(standby, kind, outdated);
                Carried.add(standby, kind, present, false);
                Carried.add(standby, kind, newlyVacant, true);
            });
        }
        return vacant;
    }

    /** What a seed brings has come from the primary, and must go like anything else if that no longer has it. */
    void adopt(Carried.Kind kind, Set<String> objects) {
        if (options.occasion() == SyncOptions.Occasion.SEED) {
            writer.remember(() -> Carried.add(
                    standby,
                    kind,
                    Sets.difference(objects, Carried.read(standby, kind).keySet()),
                    false));
        }
    }

    void remember(Carried.Kind kind, Collection<String> objects) {
        if (primary != null && !objects.isEmpty()) {
            writer.remember(() -> Carried.add(standby, kind, objects, false));
        }
    }

    /** Once it is gone, one that somebody makes under its name is theirs. */
    Change drop(Carried.Kind kind, String object, Runnable drop) {
        return new Change(object, "drop", List.of(() -> {
            drop.run();
            Carried.remove(standby, kind, List.of(object));
        }));
    }
}
