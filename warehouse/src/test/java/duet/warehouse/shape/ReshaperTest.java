package duet.warehouse.shape;

import static duet.warehouse.shape.Servers.names;
import static duet.warehouse.shape.Servers.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duet.model.DuetException;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.shape.Shape;
import duet.sandbox.Engine;
import duet.warehouse.Session;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** One server plays both sites: a shape is read, the table is changed, and the shape is applied to it. */
@ParameterizedClass
@MethodSource("duet.warehouse.shape.Servers#installed")
record ReshaperTest(Engine engine) {
    @Test
    void anEqualShapeTakesNoLockThatAReaderOrWriterWouldNotice() {
        try (Session session = Servers.fresh(engine)) {
            session.execute(
                    Servers.partitioned(engine, 2) + "; create index on s.p (v); grant select on s.p to public");
            List<Shape> shapes = read(session, "s.p");
            session.begin();
            Reshaping reshaping = Reshaper.begin(session, shapes, List.of(), List.of());
            reshaping.finish();
            assertThat(reshaping.created()).isEmpty();
            assertThat(session.list(
                            "select distinct mode from pg_locks where pid = pg_backend_pid() and locktype = 'relation'",
                            row -> row.getString(1)))
                    .containsExactly("AccessShareLock");
        }
    }

    @Test
    void aMissingPrerequisiteIsBlamedOnTheTableThatNeedsIt() {
        Map<String, String> needs = Map.of(
                "create type s.e as enum ('a'); create table s.needy (id int, e s.e)",
                "drop type s.e",
                "create role needed; create table s.needy (id int); grant select on s.needy to needed",
                "drop role needed",
                "create function s.f(int) returns int immutable language sql as 'select 1';"
                        + " create table s.needy (id int); create index on s.needy (s.f(id))",
                "drop function s.f(int)",
                "create table s.base (id int); create view s.needy as select * from s.base",
                "drop table s.base");
        needs.forEach((setUp, removal) -> {
            try (Session session = Servers.fresh(engine)) {
                session.execute("create table s.innocent (id int); " + setUp);
                List<Shape> shapes = read(session, "s.innocent", "s.needy");
                session.execute("drop table s.innocent; drop "
                        + CreateSql.keyword(shapes.get(1).root().kind()) + " s.needy; " + removal);
                assertFails(() -> apply(session, shapes), Problem.MISSING_PREREQUISITE, "s.needy");
            }
        });
    }

    @Test
    void aRebuildThatWouldCostAnotherTableAColumnIsRefused() {
        try (Session session = Servers.fresh(engine)) {
            session.execute("create table s.t (id int)");
            List<Shape> shapes = read(session, "s.t");
            session.execute(
                    "drop table s.t; create unlogged table s.t (id int); create table s.audit (id int, old s.t)");
            assertFails(() -> apply(session, shapes), Problem.REFUSED, "s.t");
        }
    }

    @Test
    void aReaderOfADependentViewMakesTheLoadBusyBeforeAnythingIsDropped() {
        try (Session session = Servers.fresh(engine);
                Session reader = Servers.connect(engine)) {
            session.execute("create table s.t (id int)");
            List<Shape> shapes = read(session, "s.t");
            session.execute(
                    "drop table s.t; create unlogged table s.t (id int); create view s.v as select id from s.t; set lock_timeout = '20ms'");
            reader.begin();
            reader.execute("select * from s.v");
            assertThatThrownBy(() -> apply(session, shapes))
                    .isInstanceOfSatisfying(
                            DuetException.class, e -> assertThat(e.problem()).isEqualTo(Problem.BUSY));
        }
    }

    @Test
    void aForeignKeyToAMissingTableIsSkippedAndFollowedUp() {
        try (Session session = Servers.fresh(engine)) {
            session.execute(
                    "create table s.target (id int primary key); create table s.t (id int references s.target)");
            List<Shape> shapes = read(session, "s.t");
            session.execute("drop table s.t, s.target");
            ReshapeOutcome outcome = apply(session, shapes);
            assertThat(outcome.followUps()).containsExactlyInAnyOrderElementsOf(names("s.t", "s.target"));
            assertThat(outcome.notes()).singleElement().asString().startsWith("s.t: its link to s.target");
        }
    }

    private static ReshapeOutcome apply(Session session, List<Shape> shapes) {
        session.begin();
        ReshapeOutcome outcome =
                Reshaper.begin(session, shapes, List.of(), List.of()).finish();
        session.commit();
        return outcome;
    }

    private static void assertFails(Runnable work, Problem problem, String table) {
        assertThatThrownBy(work::run).isInstanceOfSatisfying(DuetException.class, e -> {
            assertThat(e.problem()).as(e.getMessage()).isEqualTo(problem);
            assertThat(e.table()).contains(TableName.parse(table));
        });
    }
}
