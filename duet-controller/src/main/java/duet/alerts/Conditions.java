package duet.alerts;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import duet.model.Units;
import duet.state.Alert;
import duet.state.Status;
import duet.state.Subject;
import duet.state.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds what there is to tell in the status. */
public final class Conditions {
    private static final double SPOOL_FILLING = 0.8;
    private static final Duration NEWS_FOR = Duration.ofDays(1);

    private Conditions() {}

    /** One outage is one alert: what follows from it is left out, unless it has been {@code told} already. */
    public static List<Alert> of(Status status, List<Alert> ofTasks, Set<Alert.Key> told, Instant now) {
        Status.Leader leader = status.controller();
        String primary = requireNonNullElse(leader.primary(), "primary");
        List<Alert> alerts = new ArrayList<>();
        Instant promotedAt = leader.promotedAt();
        if (promotedAt != null && isRecent(promotedAt, now)) {
            alerts.add(new Alert(
                    Alert.Kind.PROMOTION,
                    primary + " (epoch " + leader.epoch() + ")",
                    "it became the primary at " + promotedAt));
        }
        Set<String> silent = silent(status, primary);
        for (Status.Notice notice : status.notices()) {
            Subject subject = notice.subject();
            boolean stale = subject.topic() == Topic.REQUEST && !isRecent(notice.since(), now);
            boolean ofOutage = subject.topic() == Topic.DEADLINE && silent.contains(subject.about());
            ofNotice(notice, primary)
                    .filter(alert -> !stale && (!ofOutage || told.contains(alert.key())))
                    .ifPresent(alerts::add);
        }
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
                .forEach(destination -> alerts.add(new Alert(Alert.Kind.LAG, destination.name(), lagOf(destination))));
        ifUnprotected(status).ifPresent(alerts::add);
        // A deadline that is missed again has not recovered from the day before.
        Set<String> missed = status.notices().stream()
                .map(Status.Notice::subject)
                .filter(subject -> subject.topic() == Topic.DEADLINE)
                .map(Conditions::seriesOf)
                .collect(toSet());
        told.stream()
                .filter(key -> missed.contains(key.series()))
                .forEach(key -> alerts.add(new Alert(key.kind(), key.subject(), "it was missed again", key.series())));
        return alerts.stream()
                .filter(alert -> told.contains(alert.key()) || !followsFrom(silent, alert, primary))
                .toList();
    }

    /** All that keeps things from being well, for a monitor or a drill. */
    public static List<Alert> wrongWith(Status status, List<Alert> ofTasks, Instant now) {
        List<Alert> wrong = new ArrayList<>();
        if (!status.controller().running()) {
            wrong.add(new Alert(Alert.Kind.DOWN, "the controller", "none is running"));
        }
        status.paused().forEach(lane -> wrong.add(new Alert(Alert.Kind.STUCK, lane.toString(), "it is paused")));
        of(status, ofTasks, Set.of(), now).stream()
                .filter(alert -> !alert.kind().isNews())
                .forEach(wrong::add);
        return wrong;
    }

    private static Optional<Alert> ifUnprotected(Status status) {
        List<String> tables = status.assurance().longUnprotected();
        return tables.isEmpty()
                        || status.destinations().stream()
                                .noneMatch(one -> one.kind() == Status.Destination.Kind.STANDBY)
                ? Optional.empty()
                : Optional.of(new Alert(
                        Alert.Kind.UNPROTECTED, "tables", "no standby has any version of " + Units.some(tables)));
    }

    private static String lagOf(Status.Destination destination) {
        return "its oldest data at risk is " + Units.duration(Duration.ofSeconds((long) destination.lagSeconds()))
                + " old. It is late with "
                + destination.holdups().stream()
                        .filter(Status.Holdup::overdue)
                        .collect(groupingBy(
                                Status.Holdup::reason,
                                LinkedHashMap::new,
                                Collectors.mapping(Status.Holdup::table, toList())))
                        .entrySet()
                        .stream()
                        .map(late -> Units.some(late.getValue()) + " (" + late.getKey() + ")")
                        .collect(joining("; "));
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
        Subject subject = notice.subject();
        String message = notice.message();
        return Optional.ofNullable(
                switch (subject.topic()) {
                    case PRIMARY, QUEUE -> new Alert(Alert.Kind.DOWN, primary, message);
                    case SITE, FORMER_PRIMARY, SEGMENTS, SPOOL, ARCHIVE ->
                        new Alert(Alert.Kind.DOWN, subject.about(), message);
                    case SCHEMA_SYNC, UNAPPLIED_SCHEMA, ACCESS ->
                        new Alert(Alert.Kind.SCHEMA, subject.about(), message);
                    case RUN -> new Alert(Alert.Kind.RUN, subject.text(), message);
                    case FORGOTTEN -> new Alert(Alert.Kind.FORGOTTEN, "tables", message);
                    case DAMAGE -> new Alert(Alert.Kind.DAMAGE, subject.about(), message);
                    case NEW_DATABASES -> new Alert(Alert.Kind.UNPROTECTED, "databases", message);
                    case RECOVERY,
                            DISPATCHER,
                            DATABASES,
                            TAKEOVER,
                            WATCH,
                            SWEEP,
                            RUNS,
                            VERIFY,
                            POINT,
                            ASKED_POINTS,
                            INCOMPLETE_POINT -> new Alert(Alert.Kind.STUCK, subject.text(), message);
                    case DEADLINE -> new Alert(Alert.Kind.DEADLINE, subject.name(), message, seriesOf(subject));
                    case DROPS -> new Alert(Alert.Kind.HELD, subject.text(), message);
                    case REQUEST -> new Alert(Alert.Kind.REFUSED, subject.text(), message);
                    default -> null;
                });
    }

    /** The sites and archives that do not answer. One that has only lost a mirror goes on working. */
    private static Set<String> silent(Status status, String primary) {
        return status.notices().stream()
                .filter(notice -> notice.subject().topic() != Topic.SEGMENTS)
                .flatMap(notice -> ofNotice(notice, primary).stream())
                .filter(alert -> alert.kind() == Alert.Kind.DOWN)
                .map(Alert::subject)
                .collect(toSet());
    }

    private static boolean isRecent(Instant news, Instant now) {
        return news.plus(NEWS_FOR).isAfter(now);
    }

    private static String seriesOf(Subject deadline) {
        return deadline.item() + " on " + deadline.about();
    }

    private static boolean followsFrom(Set<String> down, Alert alert, String primary) {
        return switch (alert.kind()) {
            case STUCK -> down.contains(primary);
            case UNPROTECTED -> !down.isEmpty();
            case LAG, SCHEMA -> down.contains(primary) || down.contains(alert.subject());
            default -> false;
        };
    }
}
