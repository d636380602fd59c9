package duet.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Secret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigTest {
    @TempDir
    Path dir;

    private String example;

    @BeforeEach
    void readTheExample() throws IOException {
        example = Files.readString(Path.of("../duet.example.yaml")).replace("/etc/duet/", "");
        for (String file : List.of("state.password", "warehouse.password", "id_ed25519", "known_hosts")) {
            Files.writeString(dir.resolve(file), "\uFEFFs3cret\r\n");
        }
    }

    @Test
    void theExampleLoadsAndItsCommentedKeysAreRealOnes() throws IOException {
        Config config = load(example);
        assertThat(config.sites()).containsOnlyKeys("main", "reserve");
        assertThat(config.stateDatabase().password()).isEqualTo(new Secret("s3cret"));
        assertThat(config.toString()).doesNotContain("s3cret");
        assertThat(load(example.replaceAll("(?m)^( *)#(?=\\w)", "$1")).threads())
                .isEqualTo(config.threads());
    }

    @Test
    void aFileAsPeopleSaveItMeansTheSame() throws IOException {
        Config saved = load("\uFEFF\r\n"
                + example.replace("\n", " \r\n\r\n")
                        .replace("ssh_user", "SSH_User")
                        .replace("first_primary: main", "first_primary: Main"));
        assertThat(saved.toString()).isEqualTo(load(example).toString());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            first_primary: main  | first_primary: other                      | first_primary: expected one of main, reserve, found 'other'
            first_primary: main  | first_primry: main                        | key 'first_primry' a misspelling
            first_primary: main  | first_primary: main\\nthreds: {}          | threds: unknown key; expected one of
            first_primary: main  | first_primary: main\\nfirst_primary: main | first_primary: this key appears twice
            backup: 4            | backup: 0                                 | threads.backup: expected a whole number from 1 to 256, found '0'
            quota: 1TB           | quota: lots                               | sites.main.spool.quota: expected a size such as
            state.password       | nowhere                                   | state_database.password_file: expected a readable file
            name: duet           | name: duet\\n  password: s3cret           | state_database.password: unknown key
            first_primary: main  | first_primary: [main                      | expected valid YAML
            """)
    void aMistakeIsNamedWithItsFileKeyAndWhatWasExpected(String right, String wrong, String message) {
        assertThatThrownBy(() -> load(example.replace(right, wrong.replace("\\n", "\n"))))
                .isInstanceOfSatisfying(
                        DuetException.class, e -> assertThat(e.problem()).isEqualTo(Problem.USAGE))
                .hasMessageContainingAll(dir.resolve("duet.yaml") + ", line ", message)
                .hasMessageNotContaining("s3cret");
    }

    @Test
    void aMissingOrEndlessFileIsRefused() {
        assertThatThrownBy(() -> Config.load(dir.resolve("none.yaml")))
                .hasMessageContaining("none.yaml: there is no such");
        assertThatThrownBy(() -> Config.load(Path.of("/dev/zero"))).hasMessageContaining("at most 256.0 kB");
    }

    private Config load(String text) throws IOException {
        return Config.load(Files.writeString(dir.resolve("duet.yaml"), text));
    }
}
