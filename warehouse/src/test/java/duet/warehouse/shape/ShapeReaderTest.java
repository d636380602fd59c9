package duet.warehouse.shape;

import static duet.warehouse.shape.Servers.names;
import static duet.warehouse.shape.Servers.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import duet.model.DuetException;
import duet.model.Json;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.shape.SequenceValue;
import duet.model.shape.Shape;
import duet.sandbox.Engine;
import duet.warehouse.Session;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource("duet.warehouse.shape.Servers#installed")
record ShapeReaderTest(Engine engine) {
    @Test
    void storedTablesAreTheLeavesAndMissingNamesAreLeftOut() {
        try (Session session = Servers.fresh(engine)) {
            session.execute(Servers.partitioned(engine, 3) + "; create view s.v as select 1 as one");
            List<Shape> shapes = read(session, "s.v", "s.missing", "nowhere.t", "s.p");
            assertThat(shapes).extracting(Shape::name).isEqualTo(names("s.p", "s.v"));
            assertThat(shapes.get(0).storedTables())
                    .hasSize(3)
                    .allMatch(leaf -> leaf.columns().equals(List.of("id", "n", "v")));
            assertThat(shapes.get(1).storedTables()).isEmpty();
        }
    }

    @Test
    void aShapeSurvivesJsonWithoutRepeatingColumnsForEachLeaf() {
        try (Session session = Servers.fresh(engine)) {
            session.execute(Servers.partitioned(engine, 3) + "; alter table s.p add number serial");
            Shape shape = read(session, "s.p").get(0);
            assertThat(Json.read(Json.write(shape), Shape.class)).isEqualTo(shape);
            assertThat(Json.write(shape)).containsOnlyOnce("\"type\":\"text\"");
        }
    }

    @Test
    void aSequenceThatMovesOnLeavesTheDefinitionAsItWas() {
        try (Session session = Servers.fresh(engine)) {
            session.execute("create table s.t (id serial)");
            Shape before = read(session, "s.t").get(0);
            session.execute("select setval('s.t_id_seq', 7)");
            Shape after = read(session, "s.t").get(0);
            assertThat(after.sequenceValues())
                    .extracting(SequenceValue::lastValue)
                    .containsExactly(7L);
            assertThat(after.definition()).isEqualTo(before.definition());
        }
    }

    @Test
    void whatIsNotATableIsRefusedByName() {
        try (Session session = Servers.fresh(engine)) {
            session.execute("create type s.pair as (a int); create table s.t (a int); create index i on s.t (a)");
            for (String name : List.of("s.pair", "s.i", "pg_catalog.pg_class")) {
                assertThatThrownBy(() -> read(session, "s.t", name)).isInstanceOfSatisfying(DuetException.class, e -> {
                    assertThat(e.problem()).isEqualTo(Problem.REFUSED);
                    assertThat(e.table()).contains(TableName.parse(name));
                });
            }
        }
    }

    @Test
    void aTableWithoutAKnownPolicyIsRefusedByName() {
        assumeTrue(engine == Engine.GREENPLUM);
        try (Session session = Servers.fresh(engine)) {
            session.execute("create table s.t (a int)");
            session.begin();
            session.execute("set local allow_system_table_mods = on;"
                    + " update gp_distribution_policy set policytype = 'z' where localoid = 's.t'::regclass");
            assertThatThrownBy(() -> ShapeReader.read(session, names("s.t")))
                    .hasMessageStartingWith("s.t: its distribution policy");
        }
    }

    @Test
    void readingTouchesNoMoreOfALargeCatalogThanOfASmallOne() {
        try (Session session = Servers.fresh(engine)) {
            session.execute(
                    "create table s.t (id serial primary key, n int check (n > 0)); analyze pg_class; analyze pg_depend");
            long small = catalogRowsRead(session);
            session.execute(
                    Servers.partitioned(engine, 150) + "; create index on s.p (v); alter table s.p add check (id > 0)");
            assertThat(catalogRowsRead(session)).isLessThan(small + 50);
        }
    }

    @Test
    void aLockOnAnotherTableHoldsUpNeitherATableNorItsOtherViews() {
        try (Session session = Servers.fresh(engine);
                Session etl = Servers.connect(engine)) {
            session.execute("""
                    create table s.other (id int primary key); create table s.t (id int references s.other);
                    create view s.near as select * from s.t; create view s.far as select * from s.near;
                    create view s.joined as select * from s.t join s.other using (id)""");
            etl.begin();
            etl.execute("lock s.other");
            assertThat(read(session, "s.t")).hasSize(1);
            assertThat(DependentViews.read(session, names("s.t")))
                    .extracting(Shape::name)
                    .containsExactlyInAnyOrderElementsOf(names("s.near", "s.far"));
            assertThat(session.<String>one("show lock_timeout", row -> row.getString(1)))
                    .isEqualTo("5s");
        }
    }

    /** The least of several runs, since the first ones also fill the server's caches. */
    private static long catalogRowsRead(Session session) {
        String total = "select sum(pg_stat_get_xact_tuples_returned(o)) from generate_series(1, 16383) o";
        return LongStream.range(0, 12)
                .map(run -> {
                    session.begin();
                    long before = session.one(total, row -> row.getLong(1));

                    ShapeReader.read(session, names("s.t"));
                    long after = session.one(total, row -> row.getLong(1));
                    session.rollback();
                    return after - before;
                })
                .min()
                .orElseThrow();
    }
}
