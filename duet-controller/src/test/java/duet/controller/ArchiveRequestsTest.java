package duet.controller;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import duet.backup.DumpOrder;
import duet.config.Policies;
import duet.model.Request;
import duet.model.Stage;
import duet.model.TableName;
import duet.schedule.Batch;
import duet.schedule.Lane;
import duet.state.DumpOrders;
import duet.state.Requests;
import duet.warehouse.site.RequestQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchiveRequestsTest {
    private static final TableName TABLE = TableName.parse("mart.sales");

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLaterRequestForAnArchiveAloneGivesWayToARealOne(boolean realOneDrops) {
        try (StateRig rig = new StateRig()) {
            Instant now = rig.clock.instant();
            new Requests(rig.state)
                    .admit(
                            List.of(
                                    request(null, realOneDrops, now.minusSeconds(1)),
                                    request(RequestQueue.runFor(StateRig.ARCHIVE), !realOneDrops, now)),
                            1);
            Batch batch = Iterables.getOnlyElement(
                    rig.claim(new Lane(Stage.BACKUP, ""), 1).values());

            DumpOrder order =
                    Iterables.getOnlyElement(new DumpOrders(rig.state).of(batch, 1, Duration.ZERO, table -> false));

            assertThat(order.requests()).hasSize(2);
            assertThat(order.copies().isEmpty()).isEqualTo(realOneDrops);
        }
    }

    @Test
    void aTableThatEtlHasJustEmptiedIsWaitedFor() {
        try (StateRig rig = new StateRig()) {
            new Requests(rig.state)
                    .admit(List.of(request(RequestQueue.runFor(StateRig.ARCHIVE), false, rig.clock.instant())), 2);
            Batch batch = Iterables.getOnlyElement(rig.claim(Lane.BACKUP, 1).values());

            assertThat(new DumpOrders(rig.state)
                            .of(batch, 2, Duration.ofMinutes(5), table -> true)
                            .get(0)
                            .awaitingRefill())
                    .containsExactly(TABLE);
        }
    }

    private static Requests.Admission request(@Nullable String run, boolean drop, Instant at) {
        return new Requests.Admission(
                new Request(UUID.randomUUID(), List.of(TABLE.toString()), drop, run, "etl", at, 0, false),
                List.of(TABLE),
                drop,
                run == null ? StateRig.DESTINATIONS : List.of(StateRig.ARCHIVE),
                new Policies.Treatment(Policies.COMMON_POOL, Duration.ZERO, Duration.ofHours(1)),
                1L,
                null);
    }
}
