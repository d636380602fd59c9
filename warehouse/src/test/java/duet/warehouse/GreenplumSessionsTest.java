package duet.warehouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Splitter;
import duet.model.DuetException;
import duet.model.Problem;
import duet.sandbox.Cluster;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.warehouse.site.RoleChange;
import duet.warehouse.site.SiteRecord;
import duet.warehouse.site.SiteSchema;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class GreenplumSessionsTest {
    private static Cluster cluster;
    private static Database database;

    @BeforeAll
    static void start() {
        assumeTrue(Engine.GREENPLUM.installed(), "Greenplum is not installed");
        cluster = Cluster.start(Engine.GREENPLUM, 1);
        Endpoint at = cluster.endpoint();
        database = new Database("site main", at.host(), at.port(), at.database(), at.user(), at.password(), Map.of());
    }

    @AfterAll
    static void stop() {
        if (cluster != null) {
            cluster.close();
        }
    }

    @Test
    void aChangeOfRoleEndsTheHolderOfALockAndNotTheSessionThatHasItsSegmentsPid() {
        try (Session duet = database.connect("duet");
                Session holder = database.connect("holder");
                Session bystander = database.connect("bystander")) {
            SiteSchema.apply(
                    duet, SiteSchema.install(duet, new SiteRecord("main", SiteRecord.Role.STANDBY, 1, 0, null, null)));
            holder.execute("begin; lock duet.site in row share mode");
            giveSegmentsThePidOf(bystander, duet);

            RoleChange.begin(duet, "main");

            assertThatThrownBy(() -> holder.execute("select 1")).isInstanceOf(DuetException.class);
            assertThatCode(() -> bystander.execute("select 1")).doesNotThrowAnyException();
        }
    }

    @Test
    void aSegmentsAdvisoryLockTakesNobodysTurn() {
        try (Session duet = database.connect("duet");
                Session holder = database.connect("holder");
                Session bystander = database.connect("bystander")) {
            holder.execute(
                    "select pg_advisory_lock(hashtext('duet work'), gp_segment_id) from gp_dist_random('gp_id')");
            giveSegmentsThePidOf(bystander, duet);
            assertThat(Turns.tryFor(duet, "work")).isTrue();
            assertThat(Turns.tryFor(bystander, "work")).isFalse();
        }
    }

    @Test
    void everySessionAndProgramGivesUpWaitingForItsResourceGroup() {
        Function<Session, String> limit =
                session -> session.one("show gp_resource_group_queuing_timeout", row -> row.getString(1));
        try (Session alone = database.connect("duet");
                SessionPool pool = new SessionPool(database, "duet", 1)) {
            assertThat(List.of(limit.apply(alone), pool.call(limit))).containsOnly("8s");
            assertThat(alone.server().environment())
                    .containsEntry("PGOPTIONS", "-c gp_resource_group_queuing_timeout=8000");
        }
    }

    @Test
    void theEndOfThatWaitIsNamedAndUsesUpNoAttempt() {
        DuetException failure = SqlErrors.translate(
                database, new SQLException("canceling statement due to resource group waiting timeout", "57014"));
        assertThat(failure.problem()).isEqualTo(Problem.UNAVAILABLE);
        assertThat(failure).hasMessageStartingWith("site main: the resource group of role dba has been full for 8 s");
        assertThat(SqlErrors.translate(database, new SQLException("canceling statement due to user request", "57014"))
                        .problem())
                .isEqualTo(Problem.FAILED);
    }

    @Test
    void theAdviceOnAResourceGroupCanBeFollowed() {
        try (Session duet = database.connect("duet")) {
            assertThat(ResourceGroup.check(duet)).isEqualTo("resource groups are not in use");
            duet.execute("create role backup superuser login");
            String advice = ResourceGroup.of(duet).verdict(duet);
            assertThat(advice).contains("admin_group", "The sessions of backup can fill it");

            Splitter.on("; ")
                    .split(advice.substring(advice.indexOf("Run: ") + "Run: ".length()))
                    .forEach(duet::execute);
            assertThat(ResourceGroup.of(duet).verdict(duet))
                    .endsWith("group duet with concurrency 20, which no other role uses");

            duet.execute("alter resource group duet set concurrency 2");
            assertThatThrownBy(() -> ResourceGroup.of(duet).verdict(duet))
                    .hasMessageContaining("would wait for itself");
        }
    }

    /** On one host no two processes share a pid, so the viewer gets the server's locks with that column changed. */
    private static void giveSegmentsThePidOf(Session bystander, Session viewer) {
        viewer.execute("""
                create temp view pg_locks as
                select locktype, relation, classid, objsubid, mode, granted, gp_segment_id, case when gp_segment_id < 0 then pid else %d end as pid
                from pg_catalog.pg_locks;
                set search_path = pg_temp, pg_catalog""".formatted(bystander.backendPid()));
        assertThat(viewer.list(
                        "select from pg_locks where gp_segment_id >= 0 and mode in ('RowShareLock', 'ExclusiveLock') and locktype in ('relation', 'advisory')",
                        row -> true))
                .isNotEmpty();
    }
}
