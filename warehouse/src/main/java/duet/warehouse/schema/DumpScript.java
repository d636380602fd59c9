package duet.warehouse.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits the output of pg_dump into statements, grouped under the comments that head them. */
final class DumpScript {
    private static final Pattern HEADING =
            Pattern.compile("-- Name: (.*); Type: ([A-Z ]+); Schema: (.*); Owner: .*", Pattern.DOTALL);

    private final List<Entry> entries = new ArrayList<>();
    private final StringBuilder statement = new StringBuilder();
    private boolean backslashesDoubled;
    private int depth;
    private boolean inAtomicBody;
    private String previous = "";

    /**
     * One object of a dump. What comes before the first heading has an empty type.
     *
     * @param schema "-" for an object outside any schema
     * @param tag the unquoted name, with argument types for a function
     * @param statements each without its semicolon
     */
    record Entry(String type, String schema, String tag, List<String> statements) {}

    private DumpScript() {
        entries.add(new Entry("", "-", "", new ArrayList<>()));
    }

    static List<Entry> split(String dump) {
        DumpScript script = new DumpScript();
        int at = 0;
        while (at < dump.length()) {
            int end = SqlTokens.end(dump, at);
            script.take(dump.substring(at, end));
            at = end;
        }
        if (!script.statement.isEmpty()) {
            throw SqlTokens.cutShort();
        }
        return script.entries;
    }

    private void take(String token) {
        if (statement.isEmpty() && (token.isBlank() || token.startsWith("--") || token.startsWith("\\"))) {
            Matcher heading = HEADING.matcher(token);
            if (heading.matches()) {
                entries.add(new Entry(heading.group(2), heading.group(3), heading.group(1), new ArrayList<>()));
            }
        } else if (token.equals(";") && depth == 0) {
            endStatement();
        } else {
            statement.append(backslashesDoubled && token.startsWith("'") ? token.replace("\\\\", "\\") : token);
            followNesting(token);
        }
    }

    /** The body of a BEGIN ATOMIC function is not quoted, and has semicolons of its own. */
    private void followNesting(String token) {
        depth += SqlTokens.nesting(token.charAt(0));
        if (token.equals("ATOMIC") && previous.equals("BEGIN")) {
            inAtomicBody = true;
            depth++;
        } else if (inAtomicBody && token.equals("CASE")) {
            depth++;
        } else if (inAtomicBody && token.equals("END")) {
            depth--;
        }
        if (!token.isBlank()) {
            previous = token;
        }
    }

    private void endStatement() {
        String text = statement.toString().strip();
        // A database's own default decides this, whereas Duet's sessions always have it on.
        backslashesDoubled |= text.equals("SET standard_conforming_strings = off");
        if (!text.startsWith("SET ")) {
            entries.get(entries.size() - 1).statements().add(text);
        }
        statement.setLength(0);
        inAtomicBody = false;
    }
}
