package duet.warehouse.shape;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Pattern;

/** Looks into SQL that a server printed, without being misled by what is in quotes. */
public final class SqlText {
    private static final String VARCHAR_LIST_END = "::character varying])::text[]";

    private static final Pattern LATE_KEY_WORD = Pattern.compile(
            "\"(json|json_(?:array|arrayagg|exists|object|objectagg|query|scalar|serialize|table|value)|merge_action|system_user)\"");

    private SqlText() {}

    /** For comparing what two releases print: it takes the quotes off the names that only later ones need them for. */
    public static String comparable(String sql) {
        if (sql.indexOf('"') < 0) {
            return sql;
        }
        String masked = masked(sql);
        return LATE_KEY_WORD.matcher(sql).replaceAll(word -> masked.charAt(word.start()) == '"' ? "$1" : "$0");
    }

    /** The same text with all that is between quotes blanked out, so that positions carry over. */
    static String masked(String sql) {
        char[] text = sql.toCharArray();
        char open = 0;
        for (int i = 0; i < text.length; i++) {
            if (open == 0) {
                open = text[i] == '\'' || text[i] == '"' ? text[i] : 0;
            } else if (text[i] == open) {
                open = 0;
            } else {
                text[i] = '_';
            }
        }
        return new String(text);
    }

    /** The text before the first of these words outside quotes, or all of it. */
    static String before(String sql, String words) {
        int at = masked(sql).indexOf(words);
        return at < 0 ? sql : sql.substring(0, at);
    }

    /**
     * Text that the server will print back as given. Its parser folds a cast into an array, and an AND or OR into an
     * enclosing one, though it builds such trees itself for IN and BETWEEN. A cast that does nothing prevents that.
     */
    public static String faithful(String sql) {
        String masked = masked(sql);
        StringBuilder out = new StringBuilder();
        Deque<Group> groups = new ArrayDeque<>();
        for (int i = 0; i < sql.length(); i++) {
            out.append(sql.charAt(i));
            if (masked.charAt(i) == '(') {
                groups.push(new Group(i > 0 && masked.charAt(i - 1) == '(', ""));
            } else if (masked.charAt(i) == ')' && !groups.isEmpty()) {
                Group closed = groups.pop();
                if (closed.first() && !closed.operator().isEmpty() && masked.startsWith(closed.operator(), i + 1)) {
                    out.append("::boolean");
                }
            } else if (masked.startsWith(VARCHAR_LIST_END, i - VARCHAR_LIST_END.indexOf(']'))) {
                out.append("::character varying[]");
            } else if (!groups.isEmpty() && (masked.startsWith(" AND ", i) || masked.startsWith(" OR ", i))) {
                groups.push(new Group(groups.pop().first(), masked.startsWith(" OR ", i) ? " OR " : " AND "));
            }
        }
        return out.toString();
    }

    /** An open parenthesis: whether it starts the one around it, and what joins its operands. */
    private record Group(boolean first, String operator) {}
}
