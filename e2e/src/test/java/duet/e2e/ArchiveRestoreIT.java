package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.ObjectArrays;
import duet.sandbox.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ArchiveRestoreIT extends OnBothEngines {
    private static final String PARTITIONED_GREENPLUM = """
            create table @.t (id serial, day int, v text, primary key (id, day)) distributed by (id)
                partition by range (day) (start (0) end (2) every (1))""";
    private static final String PARTITIONED_POSTGRESQL = """
            create table @.t (id serial, day int, v text, primary key (id, day)) partition by range (day);
            create table @.t0 partition of @.t for values from (0) to (1);
            create table @.t1 partition of @.t for values from (1) to (2)""";

    @Test
    void aStandbyTakesAnyPastVersionButOnlyUnderAnotherName() {
        duet.onMain(sql(engine == Engine.GREENPLUM ? PARTITIONED_GREENPLUM : PARTITIONED_POSTGRESQL));
        duet.onMain(
                sql(
                        "create index on @.t (v); insert into @.t (day, v) select g % 2, md5(g::text) from generate_series(1, 2000) g"));
        duet.replicate(table("t"));
        String first = duet.askMain(rowsOf("t"));
        String then = now();
        // The second version shares the other leaf's chunks with the first.
        duet.onMain(sql("delete from @.t where day = 1 and id > 100"));
        duet.replicate(table("t"));

        Cli.Result refused = restore(table("t"), "--to", "reserve");
        assertThat(refused.status()).isEqualTo(2);
        assertThat(refused.err()).contains("--as");
        restore(table("t"), "--to", "reserve", "--as", table("\"Then; 'x'\""), "--at", then)
                .ok();
        restore(table("t"), "--to", "reserve", "--as", table("latest")).ok();

        assertThat(duet.askReserve(rowsOf("\"Then; 'x'\""))).isEqualTo(first);
        assertThat(duet.askReserve(rowsOf("latest"))).isEqualTo(duet.askMain(rowsOf("t")));
        assertThat(duet.duet("archive", "list", table("t"), "--since", then, "--json")
                        .json())
                .hasSize(1);
        assertThat(restore(table("t"), "--to", "reserve", "--as", table("x"), "--at", "2001-01-01T00:00Z")
                        .err())
                .contains("its oldest version");
        duet.onReserve(sql("drop table @.\"Then; 'x'\", @.latest"));
        duet.assertSettled(schema);
    }

    @Test
    void thePrimaryIsAskedFirstAndThenEnqueuesWhatWasRestored() {
        duet.onMain(sql("""
                create table @.t [[with (appendonly = true)]] as select g id, g / 7::float8 v from generate_series(1, 999) g;
                create view @.seen as select id from @.t;
                alter table @.t add column serial_number serial"""));
        duet.replicate(table("t"));
        duet.onMain(sql("insert into @.t values (0, 0)"));
        duet.replicate(table("t"));
        Map<String, String> good = Oracle.contents(duet.sandbox.main(), schema);
        String then = now();
        duet.onMain(
                sql("delete from @.t; alter table @.t drop column v; select setval('@.t_serial_number_seq', 5000)"));
        duet.replicate(table("t"));

        assertThat(restore(table("t"), "--to", "main", "--at", then).err()).contains("the primary", "--yes");
        assertThat(restore(table("t"), "--to", "main", "--at", then, "--dry-run")
                        .ok())
                .contains("1,000", "replaces");
        assertThat(duet.askMain(sql("select count(*) from @.seen"))).isEqualTo("0");
        restore(table("t"), "--to", "main", "--at", then, "--yes").ok();

        assertThat(Oracle.contents(duet.sandbox.main(), schema)).isEqualTo(good);
        assertThat(duet.askMain(sql("select nextval('@.t_serial_number_seq')"))).isEqualTo("5001");
        duet.awaitDelivery();
        assertThat(duet.askReserve(sql("select count(*) from @.t"))).isEqualTo("1000");
        Oracle.assertArchived(duet.sandbox.archive(), duet.sandbox.main(), schema);
    }

    @Test
    void aMissingChunkChangesNothingAndADamagedOneIsResumedFrom() throws IOException {
        duet.onMain(
                sql("create table @.a as select generate_series(1, 500) id; create table @.b as select * from @.a"));
        duet.replicate(table("a"));
        duet.replicate(table("b"));
        Path chunk =
                Oracle.chunkOf(duet.sandbox.archive(), Iterables.getLast(Oracle.manifests(duet.sandbox.archive())));
        byte[] whole = Files.readAllBytes(chunk);
        String copy = schema + "_copy";
        String[] restore = {"--schema", schema, "--as", copy, "--to", "reserve", "--yes", "--json"};
        String copied = "select relname from pg_class c join pg_namespace n on n.oid = relnamespace where nspname = '"
                + copy + "'";
        try {
            Files.write(chunk, new byte[0]);
            assertThat(restore(restore).err()).contains("nothing was changed", table("b"));
            assertThat(duet.askReserve(copied)).isEmpty();

            Files.write(chunk, new byte[whole.length]);
            Cli.Result damaged = restore(restore);
            assertThat(damaged.status()).isEqualTo(1);
            assertThat(damaged.json().at("/outcome/failed").path(copy + ".b").asText())
                    .contains("checksum");
            assertThat(duet.askReserve(copied)).isEqualTo("a");
        } finally {
            Files.write(chunk, whole);
        }
        String file = "select relfilenode from pg_class where oid = '" + copy + ".a'::regclass";
        String before = duet.askReserve(file);
        restore(restore).ok();

        assertThat(duet.askReserve(file)).isEqualTo(before);
        assertThat(Oracle.contents(duet.sandbox.reserve(), copy).values())
                .containsExactlyElementsOf(
                        Oracle.contents(duet.sandbox.main(), schema).values());
        duet.onReserve("drop schema " + copy + " cascade");
    }

    private Cli.Result restore(String... arguments) {
        ProcessBuilder command = Cli.command(
                duet.sandbox.configFile(),
                ObjectArrays.concat(new String[] {"archive", "restore"}, arguments, String.class));
        command.environment().put("XDG_STATE_HOME", duet.sandbox.dir().toString());
        return Cli.run(command);
    }

    private String rowsOf(String name) {
        return "select * from " + table(name) + " order by id";
    }

    private static String now() {
        return Instant.now().toString();
    }
}
