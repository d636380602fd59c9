package duet.metrics;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import duet.model.DatabaseNames;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One figure, under the names that Graphite and Prometheus each give it.
 *
 * @param path Graphite's, with * in the place of the label's value
 * @param label what the figure is of, such as a stage; empty if it is of all of Duet
 * @param database empty if it is of all databases together
 */
record Series(String path, String label, String labelValue, Number value, String database) {
    private static final Set<String> TOTALS = Set.of("objects.*.done", "bytes.*", "skipped_bytes");

    Series of(String one) {
        return new Series(path, label, labelValue, value, DatabaseNames.plain(one));
    }

    /** The figure of two databases together. Counts add up, and of anything else the worse one stands. */
    Series and(Series other) {
        boolean adds = !path.matches(".*_seconds.*|spool\\..*|epoch|heartbeat");
        Comparator<Number> worse =
                Comparator.comparingDouble(number -> (path.equals("heartbeat") ? -1 : 1) * number.doubleValue());
        return new Series(
                path,
                label,
                labelValue,
                adds
                        ? Long.valueOf(value.longValue() + other.value.longValue())
                        : Collections.max(List.of(value, other.value), worse),
                database);
    }

    String graphitePattern() {
        return (database.isEmpty() ? "" : "databases.*.") + path;
    }

    String graphiteName() {
        return (database.isEmpty() ? "" : "databases." + database + ".") + path.replace("*", labelValue);
    }

    /** Their values need no escaping. */
    String prometheusLabels() {
        String labels = Stream.of(Map.entry("database", database), Map.entry(label, labelValue))
                .filter(pair -> !pair.getValue().isEmpty())
                .map(pair -> pair.getKey() + "=\"" + pair.getValue() + "\"")
                .collect(joining(","));
        return labels.isEmpty() ? "" : "{" + labels + "}";
    }

    String prometheusName() {
        List<String> words = new ArrayList<>(Splitter.on('.').splitToList(path));
        words.remove("*");
        // Prometheus wants the unit last.
        if (words.get(0).endsWith("_seconds")) {
            Collections.reverse(words);
        }
        return (database.isEmpty() ? "duet_" : "duet_database_")
                + String.join("_", words)
                + (isTotal() ? "_total" : "");
    }

    boolean isTotal() {
        return TOTALS.contains(path);
    }
}
