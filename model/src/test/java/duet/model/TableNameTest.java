package duet.model;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class TableNameTest {
    private static final String ALPHABET = "aZ_9.\" '$()\\\n\tЖé;-";

    @Test
    void anyNameReadsBackFromBothOfItsSpellings() {
        Random random = new Random(1);
        for (int i = 0; i < 5000; i++) {
            TableName name = new TableName(word(random, 1), word(random, 1));
            assertThat(TableName.parse(name.toString())).isEqualTo(name);
            assertThat(TableName.parse(name.sql())).isEqualTo(name);
        }
    }

    @Test
    void anyTextIsEitherANameOrRefusedWithAMessage() {
        Random random = new Random(2);
        int refused = 0;
        for (int i = 0; i < 5000; i++) {
            try {
                TableName name = TableName.parse(word(random, 0));
                assertThat(TableName.parse(name.toString())).isEqualTo(name);
            } catch (DuetException e) {
                assertThat(e).hasMessageContaining("is not a table name");
                refused++;
            }
        }
        assertThat(refused).isBetween(1, 4999);
    }

    @Test
    void onlyUnquotedAsciiFoldsToLowerCaseAsInSql() {
        assertThat(TableName.parse(" Mart . \"Sales\" ")).isEqualTo(new TableName("mart", "Sales"));
        assertThat(TableName.parse("mart.Жук")).isEqualTo(new TableName("mart", "Жук"));
    }

    private static String word(Random random, int shortest) {
        return random.ints(shortest + random.nextInt(8), 0, ALPHABET.length())
                .mapToObj(i -> "" + ALPHABET.charAt(i))
                .collect(joining());
    }
}
