package duet.config;

import com.google.common.base.Ascii;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;

/** Guesses what a mistyped word was meant to be. */
public final class Spelling {
    private Spelling() {}

    /** A sentence to append to an error, or nothing if no candidate is near. */
    public static String suggest(Object mistyped, Collection<?> candidates) {
        return nearest(mistyped, candidates)
                .map(word -> ". Did you mean " + word + "?")
                .orElse("");
    }

    static Optional<String> nearest(Object mistyped, Collection<?> candidates) {
        String word = plain(mistyped);
        org.apache.commons.text.similarity.LevenshteinDistance edits =
                new org.apache.commons.text.similarity.LevenshteinDistance(word.length() < 12 ? 2 : 3);
        return candidates.stream()
                .map(candidate -> Map.entry(candidate.toString(), edits.apply(word, plain(candidate))))
                .filter(candidate -> candidate.getValue() >= 0)
                .min(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey);
    }

    private static String plain(Object word) {
        return Ascii.toLowerCase(word.toString()).replace("\"", "");
    }
}
