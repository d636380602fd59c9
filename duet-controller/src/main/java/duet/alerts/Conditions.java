package duet.alerts;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import duet.model.Units;
import duet.state.Alert;
import duet.state.Notices;
import duet.state.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds what there is to tell in the status. */
public final class Conditions {
    private static final double SPOOL_FILLING = 0.8;
    private static final Duration NEWS_FOR = Duration.ofDays(1);

    private Conditions() {}

    /** One outage is one alert: what follows from it is left out, unless it has been {@code told} already. */
    public static List<Alert> of(Status status, List<Alert> ofTasks, Set<Alert.Key> told, Instant now) {
        Status.Leader leader = status.controller();
        String primary = requireNonNullElse(leader.primary(), Notices.PRIMARY);
        List<Alert> alerts = new ArrayList<>();
        Instant promotedAt = leader.promotedAt();
        if (promotedAt != null && isRecent(promotedAt, now)) {
            alerts.add(new Alert(
                    Alert.Kind.PROMOTION,
                    primary + " (epoch " + leader.epoch() + ")",
                    "it became the primary at " + promotedAt));
        }
        status.notices().forEach(notice -> ofNotice(notice, primary).ifPresent(alerts::add));
        status.notices().stream()
                .filter(notice -> notice.subject().startsWith(Notices.REQUEST) && isRecent(notice.since(), now))
                .forEach(notice -> alerts.add(new Alert(Alert.Kind.REFUSED, notice.subject(), notice.message())));
        Set<String> silent = silent(status, primary);
        status.spools().stream()
                .filter(spool -> spool.share() >= SPOOL_FILLING)
                .forEach(spool -> alerts.add(new Alert(
                        Alert.Kind.SPOOL,
                        spool.site(),
                        "the spool on " + spool.host() + " holds " + Units.bytes(spool.usedBytes())
                                + ", and has room for " + Units.bytes(spool.freeBytes()) + " more")));
        for (Alert alert : ofTasks) {
            // A transfer fails just as well for want of its source.
            boolean ofPrimary = alert.subject().isEmpty()
                    || (alert.kind() == Alert.Kind.DOWN && silent.contains(primary) && !told.contains(alert.key()));
            alerts.add(ofPrimary ? new Alert(alert.kind(), primary, alert.detail()) : alert);
        }
        status.destinations().stream()
                .filter(destination -> destination.overdue() > 0)
                .forEach(destination -> alerts.add(new Alert(
                        Alert.Kind.LAG,
                        destination.name(),
                        "it is late with "
                                + Units.count(destination.overdue(), "request") + ", and its lag is "
                                + Units.duration(Duration.ofSeconds((long) destination.lagSeconds())))));
        // A deadline that is missed again has not recovered from the day before.
        List<Alert> deadlines = alerts.stream()
                .filter(alert -> alert.kind() == Alert.Kind.DEADLINE)
                .toList();
        told.stream()
                .filter(key -> key.kind() == Alert.Kind.DEADLINE
                        && deadlines.stream()
                                .anyMatch(alert -> withoutDate(alert.subject()).equals(withoutDate(key.subject()))))
                .forEach(key -> alerts.add(new Alert(key.kind(), key.subject(), "it was missed again")));
        return alerts.stream()
                .filter(alert -> told.contains(alert.key()) || !followsFrom(silent, alert, primary))
                .toList();
    }

    /** The text of the daily summary. */
    public static String summary(Status status, List<String> deliveries, List<Alert> open) {
        Long unprotected = status.unprotectedTables();
        return "In the last 24 hours:\n"
                + (deliveries.isEmpty()
                        ? "  Nothing was delivered.\n"
                        : deliveries.stream().map(line -> "  " + line + "\n").collect(joining()))
                + "\nNow:\n"
                + status.destinations().stream()
                        .map(one -> "  " + one.name() + " lacks " + Units.count(one.pending(), "request") + ".\n")
                        .collect(joining())
                + (unprotected == null ? "" : "  Unprotected: " + Units.count(unprotected, "table") + ".\n")
                + "\n"
                + (open.isEmpty()
                        ? "No alert is open.\n"
                        : Message.of(open, List.of()).text());
    }

    private static Optional<Alert> ofNotice(Status.Notice notice, String primary) {
        String subject = notice.subject();
        if (subject.equals(Notices.PRIMARY) || subject.equals(Notices.QUEUE)) {
            return Optional.of(new Alert(Alert.Kind.DOWN, primary, notice.message()));
        }
        if (subject.startsWith(Notices.DEADLINE)) {
            return Optional.of(
                    new Alert(Alert.Kind.DEADLINE, subject.substring(Notices.DEADLINE.length()), notice.message()));
        }

        if (subject.startsWith(Notices.DROPS)) {
            return Optional.of(new Alert(Alert.Kind.HELD, subject, notice.message()));
        }
        if (Notices.VITAL.contains(subject) || subject.startsWith(Notices.WATCH) || subject.startsWith(Notices.POINT)) {
            return Optional.of(new Alert(Alert.Kind.STUCK, subject, notice.message()));
        }

        return Notices.OUTAGES.stream()
                .filter(subject::startsWith)
                .findFirst()
                .map(prefix -> new Alert(Alert.Kind.DOWN, subject.substring(prefix.length()), notice.message()));
    }

    /** The sites and archives that do not answer. One that has only lost a mirror goes on working. */
    private static Set<String> silent(Status status, String primary) {
        return status.notices().stream()
                .filter(notice -> !notice.subject().startsWith(Notices.SEGMENTS))
                .flatMap(notice -> ofNotice(notice, primary).stream())
                .filter(alert -> alert.kind() == Alert.Kind.DOWN)
                .map(Alert::subject)
                .collect(toSet());
    }

    private static boolean isRecent(Instant news, Instant now) {
        return news.plus(NEWS_FOR).isAfter(now);
    }

    private static String withoutDate(String deadline) {
        return deadline.substring(deadline.indexOf(' '));
    }

    private static boolean followsFrom(Set<String> down, Alert alert, String primary) {
        return switch (alert.kind()) {
            case STUCK -> down.contains(primary);
            case LAG -> down.contains(primary) || down.contains(alert.subject());
            case DEADLINE -> down.stream().anyMatch(site -> alert.subject().endsWith(" on " + site));
            default -> false;
        };
    }
}
