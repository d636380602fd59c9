package duet.alerts;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import duet.model.Units;
import duet.state.Alert;
import duet.state.Notices;
import duet.state.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds what there is to tell in the status. */
public final class Conditions {
    private static final double SPOOL_FILLING = 0.8;
    private static final Duration NEWS_FOR = Duration.ofDays(1);

    private Conditions() {}

    /** All that one site's outage causes has that site as its subject, and so is one alert. */
    public static List<Alert> of(Status status, List<Alert> ofTasks, Instant now) {
        Status.Leader leader = status.controller();
        String primary = requireNonNullElse(leader.primary(), Notices.PRIMARY);
        List<Alert> alerts = new ArrayList<>();
        Instant promotedAt = leader.promotedAt();
        if (promotedAt != null && promotedAt.plus(NEWS_FOR).isAfter(now)) {
            alerts.add(new Alert(
                    Alert.Kind.PROMOTION,
                    primary + " (epoch " + leader.epoch() + ")",
                    "it became the primary at " + promotedAt));
        }
        status.notices().forEach(notice -> ofNotice(notice, primary).ifPresent(alerts::add));
        status.spools().stream()
                .filter(spool -> spool.share() >= SPOOL_FILLING)
                .forEach(spool -> alerts.add(new Alert(
                        Alert.Kind.SPOOL,
                        spool.site(),
                        "the spool on " + spool.host() + " holds " + Units.bytes(spool.usedBytes())
                                + ", and has room for " + Units.bytes(spool.freeBytes()) + " more")));
        ofTasks.forEach(alert ->
                alerts.add(alert.subject().isEmpty() ? new Alert(alert.kind(), primary, alert.detail()) : alert));
        status.destinations().stream()
                .filter(destination -> destination.overdue() > 0)
                .forEach(destination -> alerts.add(new Alert(
                        Alert.Kind.LAG,
                        destination.name(),
                        "it is late with "
                                + Units.count(destination.overdue(), "request") + ", and its lag is "
                                + Units.duration(Duration.ofSeconds((long) destination.lagSeconds())))));
        return alerts;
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
        if (subject.equals(Notices.PRIMARY)) {
            return Optional.of(new Alert(Alert.Kind.DOWN, primary, notice.message()));
        }
        if (subject.startsWith(Notices.DEADLINE)) {
            return Optional.of(
                    new Alert(Alert.Kind.DEADLINE, subject.substring(Notices.DEADLINE.length()), notice.message()));
        }

        return Stream.of(Notices.SITE, Notices.SEGMENTS, Notices.SPOOL, Notices.ARCHIVE, Notices.FORMER_PRIMARY)
                .filter(subject::startsWith)
                .findFirst()
                .map(prefix -> new Alert(Alert.Kind.DOWN, subject.substring(prefix.length()), notice.message()));
    }
}
