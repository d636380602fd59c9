package duet.cli.queue;

import com.google.common.base.CharMatcher;
import com.google.common.io.CharStreams;
import duet.cli.Output;
import duet.config.SavedText;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Reads tables from a file, one on each line. Blank lines say nothing, nor does what follows # or --. */
final class TableList {
    private static final int MOST_BYTES = 16 << 20;
    private static final int MOST_TABLES = 200_000;

    /** What stands before a comment, which cannot start within double quotes. */
    private static final Pattern NAME = Pattern.compile("(?:\"[^\"]*+\"?|(?!--)[^\"#])*+");

    private TableList() {}

    /** The file named - is standard input. */
    static List<TableName> read(Path file) {
        boolean piped = file.toString().equals("-");
        String label = piped ? "standard input" : file.toString();
        try (InputStream in = piped ? System.in : Files.newInputStream(file)) {
            return parse(label, CharStreams.readLines(SavedText.open(in, MOST_BYTES, label + ": a list of tables")));
        } catch (NoSuchFileException e) {
            throw Problem.USAGE.error(label + ": there is no such file", e);
        } catch (IOException e) {
            throw Problem.USAGE.error(label + ": " + SavedText.explain(e), e);
        }
    }

    private static List<TableName> parse(String label, List<String> lines) {
        List<TableName> tables = new ArrayList<>();
        for (int i = 0; i < lines.size(); i++) {
            String line = CharMatcher.whitespace()
                    .trimFrom(NAME.matcher(lines.get(i))
                            .results()
                            .findFirst()
                            .orElseThrow()
                            .group());
            if (!line.isEmpty()) {
                try {
                    tables.add(TableName.parse(line));
                } catch (DuetException e) {
                    throw Problem.USAGE.error(label + ", line " + (i + 1) + ": " + e.getMessage(), e);
                }
            }
            if (tables.size() > MOST_TABLES) {
                throw Problem.USAGE.error(label + ": a list may have at most " + Units.count(MOST_TABLES, "table"));
            }
        }
        if (tables.isEmpty()) {
            Output.say(label + " names no table.");
        }
        return tables;
    }
}
