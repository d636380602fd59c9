package duet.warehouse.schema;

import com.google.common.base.CharMatcher;
import duet.model.DuetException;
import duet.model.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts the SQL that the dump programs print into tokens, so that nothing inside quotes is taken for structure. */
final class SqlTokens {
    private static final Pattern DOLLAR_QUOTE = Pattern.compile("\\$\\w*\\$");

    private SqlTokens() {}

    /** Where the token that starts at an offset ends. A comment or a psql command is one token, without its line's end. */
    static int end(String sql, int at) {
        char first = sql.charAt(at);
        if (first == '\'' || first == '"') {
            return endOfQuoted(sql, at, false);
        }
        if (sql.startsWith("E'", at)) {
            return endOfQuoted(sql, at + 1, true);
        }
        if (first == '\\' || sql.startsWith("--", at)) {
            int lineEnd = sql.indexOf('\n', at);
            return lineEnd < 0 ? sql.length() : lineEnd;
        }
        if (first == '$') {
            return endOfDollarQuoted(sql, at);
        }
        int end = at + 1;
        while (inWord(first) && end < sql.length() && inWord(sql.charAt(end))) {
            end++;
        }
        return end;
    }

    /** Splits at white space outside quotes and parentheses, so that a qualified name or a list is one word. */
    static List<String> words(String statement) {
        return split(statement, CharMatcher.anyOf(" \t\n"));
    }

    /** The items of a list in parentheses. */
    static List<String> items(String list) {
        return split(list.substring(1, list.length() - 1), CharMatcher.is(','));
    }

    /** How a token changes the depth of parentheses. */
    static int nesting(char first) {
        return first == '(' ? 1 : first == ')' ? -1 : 0;
    }

    private static List<String> split(String sql, CharMatcher separator) {
        List<String> pieces = new ArrayList<>();
        int depth = 0;
        int start = 0;
        for (int at = 0; at < sql.length(); at = end(sql, at)) {
            depth += nesting(sql.charAt(at));
            if (depth == 0 && separator.matches(sql.charAt(at))) {
                pieces.add(sql.substring(start, at));
                start = at + 1;
            }
        }
        pieces.add(sql.substring(start));
        return pieces.stream()
                .map(String::strip)
                .filter(piece -> !piece.isEmpty())
                .toList();
    }

    private static int endOfQuoted(String sql, int opening, boolean escapes) {
        char quote = sql.charAt(opening);
        int at = opening + 1;
        while (at < sql.length()) {
            boolean closes = sql.charAt(at) == quote;
            if (closes && (at + 1 == sql.length() || sql.charAt(at + 1) != quote)) {
                return at + 1;
            }
            at += closes || (escapes && sql.charAt(at) == '\\') ? 2 : 1;
        }
        throw cutShort();
    }

    private static int endOfDollarQuoted(String sql, int at) {
        Matcher tag = DOLLAR_QUOTE.matcher(sql).region(at, sql.length());
        if (!tag.lookingAt()) {
            return at + 1;
        }
        int closing = sql.indexOf(tag.group(), tag.end());
        if (closing < 0) {
            throw cutShort();
        }
        return closing + tag.group().length();
    }

    private static boolean inWord(char c) {
        return c == '_' || c == '$' || c > 127 || Character.isLetterOrDigit(c);
    }

    static DuetException cutShort() {
        return Problem.FAILED.error("the output of pg_dump ends in the middle of a statement");
    }
}
