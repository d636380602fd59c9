package duet.controller;

import com.google.common.collect.Comparators;
import duet.alerts.Channel;
import duet.alerts.Conditions;
import duet.alerts.Message;
import duet.alerts.Notifier;
import duet.config.AlertsConfig;
import duet.config.Config;
import duet.model.DuetException;
import duet.state.Alert;
import duet.state.AlertRecords;
import duet.state.Reports;
import duet.state.StateDatabase;
import duet.state.Status;
import duet.state.Timetable;
import duet.state.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps each channel told. What it has told is stored, so that a restart repeats nothing. */
final class Alerting {
    private static final Logger LOG = LoggerFactory.getLogger(Alerting.class);
    private static final Duration LOOK = Duration.ofSeconds(5);

    private final Config config;
    private final AlertsConfig alerts;
    private final List<Channel> channels;

    /** These need no state database, since they tell of its absence. */
    private final List<Notifier> ofState;

    Alerting(Config config) {
        this.config = config;
        alerts = config.alerts();
        channels = Channel.all(alerts);
        ofState = channels.stream().map(channel -> notifier(channel, Set.of())).toList();
    }

    void start(Chores chores, StateDatabase state) {
        AlertRecords records = new AlertRecords(state);
        Timetable timetable = new Timetable(state);
        chores.every(LOOK, Topic.ALERTS.subject(), () -> stateDatabase(Optional.empty()));
        Duration look = Comparators.max(Duration.ofSeconds(1), Comparators.min(LOOK, alerts.settle()));
        for (Channel channel : channels) {
            Notifier notifier = notifier(channel, records.toldTo(channel.name()));
            AtomicReference<Set<Alert.Key>> stored = new AtomicReference<>(notifier.told());
            chores.every(look, Topic.CHANNEL.about(channel.name()), () -> {
                Instant now = state.clock().instant();
                Status status = new Reports(state).status(config);
                List<Alert> open = Conditions.of(status, records.ofTasks(), notifier.told(), now);
                notifier.update(now, open);
                if (!notifier.told().equals(stored.get())) {
                    records.remember(channel.name(), notifier.told());
                    stored.set(notifier.told());
                }
                String summary = "summary by " + channel.name();
                if (alerts.summaryAt()
                        .filter(time -> timetable.isDue(summary, timetable.since(time)))
                        .isPresent()) {
                    send(channel, Message.plain("daily summary", Conditions.summary(status, records.lastDay(), open)));
                    timetable.ran(summary);
                }
            });
        }
    }

    /** With no trouble, the state database works. */
    synchronized void stateDatabase(Optional<String> trouble) {
        for (Notifier notifier : ofState) {
            try {
                notifier.update(
                        Instant.now(),
                        trouble.map(detail -> new Alert(Alert.Kind.DOWN, "the state database", detail)).stream()
                                .toList());
            } catch (DuetException e) {
                LOG.debug("could not send an alert", e);
            }
        }
    }

    private Notifier notifier(Channel channel, Set<Alert.Key> told) {
        return new Notifier(message -> send(channel, message), alerts.settle(), alerts.spacing(), told);
    }

    private void send(Channel channel, Message message) {
        channel.send(config.home().cluster().maybeSeveral() ? message.about(config.database()) : message);
    }
}
