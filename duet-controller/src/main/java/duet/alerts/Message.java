package duet.alerts;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.Lists;
import duet.model.Units;
import duet.state.Alert;
import java.util.ArrayList;
import java.util.List;

/** One mail, or the body of one call of the webhook. */
public record Message(String title, String text, List<Alert> raised, List<Alert.Key> cleared) {
    private static final int MOST_LISTED = 20;

    public static Message plain(String title, String text) {
        return new Message("Duet: " + title, text, List.of(), List.of());
    }

    public Message about(String database) {
        return new Message(oneLine(title + " (database " + database + ")"), text, raised, cleared);
    }

    static Message of(List<Alert> raised, List<Alert.Key> cleared) {
        List<String> titles = new ArrayList<>();
        StringBuilder text = new StringBuilder();
        for (Alert.Kind kind : Alert.Kind.values()) {
            List<Alert> alerts =
                    raised.stream().filter(alert -> alert.kind() == kind).toList();
            if (!alerts.isEmpty()) {
                titles.add(kind.phrase() + ": " + Units.some(Lists.transform(alerts, Alert::subject)));
                text.append(paragraph(kind.phrase(), Lists.transform(alerts, Message::line)));
            }
        }
        for (Alert.Kind kind : Alert.Kind.values()) {
            List<String> subjects = cleared.stream()
                    .filter(key -> key.kind() == kind)
                    .map(Alert.Key::subject)
                    .toList();
            if (!subjects.isEmpty()) {
                text.append(paragraph("recovered from: " + kind.phrase(), subjects));
            }
        }
        if (!cleared.isEmpty()) {
            titles.add("recovered: "
                    + Units.some(
                            cleared.stream().map(Alert.Key::subject).distinct().toList()));
        }
        return new Message(oneLine("Duet: " + String.join("; ", titles)), text + "See: duet status\n", raised, cleared);
    }

    private static String line(Alert alert) {
        return alert.detail().startsWith(alert.subject() + ":")
                ? alert.detail()
                : alert.subject() + ": " + alert.detail();
    }

    private static String paragraph(String heading, List<String> lines) {
        return Ascii.toUpperCase(heading) + " (" + Units.count(lines.size()) + ")\n"
                + lines.stream()
                        .limit(MOST_LISTED)
                        .map(line -> "  " + oneLine(line) + "\n")
                        .collect(joining())
                + (lines.size() > MOST_LISTED
                        ? "  and " + Units.count((long) lines.size() - MOST_LISTED) + " more\n"
                        : "")
                + "\n";
    }

    /** A table's name may hold line breaks. */
    private static String oneLine(String text) {
        return CharMatcher.javaIsoControl().replaceFrom(text, ' ');
    }
}
