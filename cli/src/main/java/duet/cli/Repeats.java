package duet.cli;

import com.google.common.collect.Multimaps;
import duet.model.Units;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells an error that many tables have once. */
final class Repeats {
    private static final Pattern OF_A_TABLE =
            Pattern.compile("(?s)((?:\"[^\"]*+\"|[^\\s\".:])++\\.(?:\"[^\"]*+\"|[^\\s\":])++): (.*)");

    private Repeats() {}

    /** An error without the table that it starts with, if it does. */
    static String causeOf(String error) {
        Matcher parts = OF_A_TABLE.matcher(error);
        return parts.matches() ? parts.group(2) : error;
    }

    static List<String> toldOnce(List<String> errors) {
        return Multimaps.index(errors, Repeats::causeOf).asMap().entrySet().stream()
                .map(alike -> {
                    List<String> tables = alike.getValue().stream()
                            .filter(error -> !error.equals(alike.getKey()))
                            .map(error -> error.substring(
                                    0, error.length() - alike.getKey().length() - 2))
                            .distinct()
                            .toList();
                    return (tables.isEmpty() ? "" : Units.some(tables) + ": ") + alike.getKey();
                })
                .toList();
    }
}
