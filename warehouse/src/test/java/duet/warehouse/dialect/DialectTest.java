package duet.warehouse.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Covers the servers that no test can start. */
class DialectTest {
    @ParameterizedTest
    @CsvSource({
        "PostgreSQL 9.4.26 (Greenplum Database 6.24.3), 90426, ' distributed randomly|classic||null'",
        "PostgreSQL 9.4.26 (Greengage Database 6.29.0), 90426, ' distributed randomly|classic||null'",
        "PostgreSQL 12.12 (Greenplum Database 7.1.0), 120012, ' distributed randomly||$1|null'",
        "PostgreSQL 14.4 (Apache Cloudberry 2.0.0), 140004, ' distributed randomly||$1|case'",
        "PostgreSQL 13.20, 130020, '||$1|null'",
        "PostgreSQL 18.0, 180000, '||$1|case'"
    })
    void eachServerGetsItsOwnPhrases(String version, int number, String expected) {
        String template =
                "${distributed randomly}|${with classic_partitions classic}|${without classic_storage $1}|${column_compression }";
        assertThat(Dialect.recognise(version, number).render(template)).startsWith(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "PostgreSQL 9.4.26, 90426",
        "PostgreSQL 11.22, 110022",
        "PostgreSQL 8.3.23 (Greenplum Database 5.29.0), 80323"
    })
    void anOlderServerIsRefused(String version, int number) {
        assertThatThrownBy(() -> Dialect.recognise(version, number)).hasMessageContaining(version);
    }
}
