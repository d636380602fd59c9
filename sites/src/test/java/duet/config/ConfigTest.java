package duet.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duet.archive.host.ArchiveLocation;
import duet.archive.host.store.Bucket;
import duet.archive.host.store.Kerberos;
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

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            s3: {url: s3://backups, region: x}                                      | access_key: expected this key, or credentials: sdk
            s3: {url: s3://backups, region: x, credentials: sdk, access_key: a}     | credentials: expected sdk or an access key, not both
            s3: {url: s3://backups, region: x, profile: p}                          | profile: expected this key only with credentials: sdk
            hdfs: {HDFS}                                                            | user: expected this key, kerberos or token_file
            hdfs: {HDFS, user: a, kerberos: {principal: a@B, keytab_file: keytab}}  | kerberos: expected no user and no token
            hdfs: {HDFS, kerberos: {principal: a, keytab_file: keytab}}             | principal: expected a principal such as
            hdfs: {HDFS, kerberos: {principal: a@B, keytab_file: state.password}}   | keytab_file: expected a keytab
            hdfs: {HDFS, kerberos: {principal: a@B, keytab_file: /dev/zero}}        | keytab_file: expected at most 1.0 MB
            """)
    void aStoreHasExactlyOneWayToLogIn(String store, String message) {
        assertThatThrownBy(() -> archiveIn(store)).hasMessageContaining(message).hasMessageNotContaining("s3cret");
    }

    @Test
    void aKeytabIsReadAsBytesAndNeverPrinted() throws IOException {
        Kerberos kerberos = archiveIn("hdfs: {HDFS, kerberos: {principal: a@B, keytab_file: keytab}}")
                .of("risk")
                .hdfs()
                .kerberos();
        assertThat(kerberos).isEqualTo(new Kerberos("a@B", new Secret("BQL/Cg=="), null));
        assertThat(kerberos.toString()).doesNotContain("BQL");
    }

    @Test
    void theSdkLooksForCredentialsOnlyWhenAskedTo() throws IOException {
        assertThat(archiveIn("s3: {url: s3://backups, region: x, credentials: sdk, profile: p}")
                        .s3())
                .isEqualTo(new Bucket("backups", "", "x", null, null, "p"));
        assertThat(archiveIn("s3: {url: s3://backups, region: x, access_key: a, secret_key_file: state.password}")
                        .s3()
                        .key())
                .isEqualTo(new Bucket.AccessKey("a", new Secret("s3cret")));
    }

    @Test
    void aMissingOrEndlessFileIsRefused() {
        assertThatThrownBy(() -> Config.load(dir.resolve("none.yaml")))
                .hasMessageContaining("none.yaml: there is no such");
        assertThatThrownBy(() -> Config.load(Path.of("/dev/zero"))).hasMessageContaining("at most 256.0 kB");
    }

    private ArchiveLocation archiveIn(String store) throws IOException {
        Files.write(dir.resolve("keytab"), new byte[] {5, 2, -1, '\n'});
        String place = store.replace("HDFS", "namenodes: ['http://namenode:9870'], path: /duet");
        return load(example.replace("directory: /mnt/duet-archive", place))
                .archives()
                .get("vault");
    }

    private Config load(String text) throws IOException {
        return Config.load(Files.writeString(dir.resolve("duet.yaml"), text));
    }
}
