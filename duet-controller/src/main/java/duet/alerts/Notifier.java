package duet.alerts;

import static java.util.Comparator.comparing;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import duet.state.Alert;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Decides when one channel gets a message, and sends it. One that cannot be sent is tried again at the next call. */
public final class Notifier {
    private final Consumer<Message> channel;
    private final Duration settle;
    private final Duration spacing;
    private final Map<Alert.Key, Instant> changedAt = new HashMap<>();
    private Set<Alert.Key> told;
    private Instant quietUntil = Instant.MIN;

    public Notifier(Consumer<Message> channel, Duration settle, Duration spacing, Set<Alert.Key> told) {
        this.channel = channel;
        this.settle = settle;
        this.spacing = spacing;
        this.told = told;
    }

    public Set<Alert.Key> told() {
        return told;
    }

    /** Of alerts with the same key, the first is the one that is told. */
    public void update(Instant now, List<Alert> alerts) {
        Map<Alert.Key, Alert> present = new LinkedHashMap<>();
        alerts.forEach(alert -> present.putIfAbsent(alert.key(), alert));
        told = Set.copyOf(Sets.filter(told, key -> !key.kind().isNews() || present.containsKey(key)));
        Set<Alert.Key> changed = Sets.symmetricDifference(present.keySet(), told);
        changedAt.keySet().retainAll(changed);
        changed.forEach(key -> changedAt.putIfAbsent(key, now));
        Set<Alert.Key> settled = Maps.filterValues(
                        changedAt, since -> !since.plus(settle).isAfter(now))
                .keySet();
        boolean urgent = changed.stream().anyMatch(key -> key.kind() == Alert.Kind.PROMOTION);
        if (!urgent && (settled.isEmpty() || now.isBefore(quietUntil))) {
            return;
        }
        List<Alert> raised = present.values().stream()
                .filter(alert -> !told.contains(alert.key()))
                .toList();
        List<Alert.Key> cleared = Sets.intersection(settled, told).stream()
                .sorted(comparing(Alert.Key::subject))
                .toList();
        channel.accept(Message.of(raised, cleared));
        told = Set.copyOf(Sets.union(present.keySet(), Sets.difference(told, settled)));
        changedAt.keySet().retainAll(Sets.difference(told, present.keySet()));
        quietUntil = now.plus(spacing);
    }
}
