package duet.warehouse.schema;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duet.model.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DumpScriptTest {
    private static final List<String> TRAPS = List.of(
            ";",
            "'",
            "\"",
            "\\",
            "(",
            ")",
            "$",
            "$$",
            "--",
            "\n",
            " ",
            "E",
            "END",
            "BEGIN ATOMIC",
            "я",
            "\uD83D\uDE00",
            "\n\\restrict key\n",
            "\n-- Name: x; Type: TYPE; Schema: y; Owner: z\n");

    @Test
    void noQuotedTextMovesTheBoundsOfAStatementOrAnEntry() {
        for (int seed = 0; seed < 2000; seed++) {
            Random random = new Random(seed);
            StringBuilder dump = new StringBuilder("\\restrict it's\nSET lock_timeout = 0;\n");
            List<DumpScript.Entry> entries = new ArrayList<>(List.of(new DumpScript.Entry("", "-", "", List.of())));
            for (int i = random.nextInt(4); i > 0; i--) {
                List<String> statements = Stream.generate(() -> statement(random))
                        .limit(random.nextInt(4))
                        .toList();
                entries.add(new DumpScript.Entry("FUNCTION", "it's", "f" + i + "(\"a;)", statements));
                dump.append("--\n-- Name: f" + i + "(\"a;); Type: FUNCTION; Schema: it's; Owner: o\n--\n\n");
                statements.forEach(statement -> dump.append(statement).append(";\n\n"));
            }
            assertThat(DumpScript.split(dump + "\\unrestrict it's"))
                    .as("seed " + seed)
                    .isEqualTo(entries);
        }
    }

    @Test
    void aDumpThatEndsInsideAStatementIsRefused() {
        for (String dump :
                List.of("CREATE X", "CREATE X 'a;", "CREATE X $_$a;", "CREATE X (a;", "CREATE X BEGIN ATOMIC a;")) {
            assertThatThrownBy(() -> DumpScript.split(dump)).hasMessageContaining("middle of a statement");
        }
    }

    private static String statement(Random random) {
        return "CREATE "
                + Stream.generate(() -> piece(random))
                        .limit(1 + random.nextInt(4))
                        .collect(joining(" "));
    }

    private static String piece(Random random) {
        String text = random.ints(random.nextInt(6), 0, TRAPS.size())
                .mapToObj(TRAPS::get)
                .collect(joining());
        return switch (random.nextInt(7)) {
            case 0 -> Sql.identifier(text);
            case 1 -> Sql.literal(text);
            case 2 -> "'" + text.replace("'", "''") + "'";
            case 3 -> "$_X$" + text + "$_X$";
            case 4 -> "(" + piece(random) + "; $1)";
            case 5 -> "BEGIN ATOMIC SELECT CASE WHEN a THEN " + Sql.literal(text) + " END; SELECT 2; END";
            default -> "a$b$";
        };
    }
}
