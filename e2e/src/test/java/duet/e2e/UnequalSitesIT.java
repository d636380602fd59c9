package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** From three segments to two, each on a host of its own. ScenariosIT goes from two to three. */
class UnequalSitesIT {
    @ParameterizedTest
    @ValueSource(strings = {"", Installation.AS_IF_LARGE})
    void everyDistributionArrivesAndIsRefreshedAlsoWithEmptySlices(String settings) {
        try (Installation duet = new Installation(
                SandboxOptions.of(Engine.GREENPLUM).withSegments(3, 2).withHostPerSegment())) {
            duet.configure(text -> text + settings);
            duet.startController();
            duet.onMain("""
                    create table hashed as select g id, g / 7::float8 f from generate_series(1, 5000) g distributed by (id);
                    create table events with (appendonly = true) as select * from hashed distributed randomly;
                    create table everywhere as select * from hashed distributed replicated;
                    create table lonely as select * from hashed where id = 1 distributed by (id)""");
            List<String> tables = List.of("public.hashed", "public.events", "public.everywhere", "public.lonely");
            for (int round = 0; round < 2; round++) {
                tables.forEach(table ->
                        duet.onMain("insert into " + table + " values (1, 0.1); select duet.enqueue('" + table + "')"));
                duet.assertSettled("public");
                assertThat(duet.askReserve("select count(*) from hashed join lonely using (id)"))
                        .isEqualTo("" + (round + 2) * (round + 2));
            }
        }
    }
}
