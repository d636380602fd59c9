package duet.metrics;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * One figure, under the names that Graphite and Prometheus each give it.
 *
 * @param path Graphite's, with * in the place of the label's value
 * @param label what the figure is of, such as a stage; empty if it is of all of Duet
 */
record Series(String path, String label, String labelValue, Number value) {
    private static final Set<String> TOTALS = Set.of("objects.*.done", "bytes.*", "skipped_bytes");

    String graphiteName() {
        return path.replace("*", labelValue);
    }

    String prometheusName() {
        List<String> words = new ArrayList<>(Splitter.on('.').splitToList(path));
        words.remove("*");
        // Prometheus wants the unit last.
        if (words.get(0).endsWith("_seconds")) {
            Collections.reverse(words);
        }
        return "duet_" + String.join("_", words) + (isTotal() ? "_total" : "");
    }

    boolean isTotal() {
        return TOTALS.contains(path);
    }
}
