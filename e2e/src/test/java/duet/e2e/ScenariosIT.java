package duet.e2e;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import duet.operations.deep.Script;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every kind of table, value and change of definition, on the first copy and on a refresh, from 2 segments to 3. */
@ParameterizedClass(name = "{0}, as if large: {1}")
@CsvSource({"POSTGRESQL, false", "GREENPLUM, false", "GREENPLUM, true"})
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ScenariosIT {
    private static final Pattern WHERE_ROWS_MATTER =
            Pattern.compile("columns-and-storage|expansion|functions-in|partitions$|values-and-names");

    private static Installation duet;

    @Parameter(0)
    Engine engine;

    @Parameter(1)
    boolean asIfLarge;

    @BeforeParameterizedClassInvocation
    static void install(Engine engine, boolean asIfLarge) {
        duet = new Installation(SandboxOptions.of(engine).withSegments(2, 3));
        duet.configure(text -> text + (asIfLarge ? Installation.AS_IF_LARGE : ""));
        duet.startController();
    }

    @AfterParameterizedClassInvocation
    static void uninstall() {
        if (duet != null) {
            duet.close();
            duet = null;
        }
    }

    /** {@code -Dscenario=REGEX} picks some. */
    static Stream<Named<Script>> scenarios() throws IOException, URISyntaxException {
        Pattern picked = Pattern.compile(System.getProperty("scenario", ""));
        List<Script> scripts = new ArrayList<>(Script.all());
        for (Path file : MoreFiles.listFiles(
                Path.of(ScenariosIT.class.getResource("scenarios").toURI()))) {
            scripts.add(new Script(MoreFiles.getNameWithoutExtension(file), Files.readString(file)));
        }
        return scripts.stream()
                .sorted(comparing(Script::name))
                .filter(script -> picked.matcher(script.name()).find())
                .map(script -> Named.of(script.name(), script));
    }

    @Order(1)
    @ParameterizedTest(name = "{0}")
    @MethodSource("scenarios")
    void theStandbyEqualsThePrimary(Script script) {
        assumeTrue(
                !asIfLarge || WHERE_ROWS_MATTER.matcher(script.name()).find(),
                "its definitions travel alike at any size");
        play(script.text());
    }

    @Test
    @Order(2)
    void aFieldOf100MegabytesSurvives() {
        duet.onMain("create schema s; create table s.big as select 1 id, repeat(md5('x') || E'\\n\\\\я', 2900000) v");
        duet.replicate("s.big");
        String hash = "select octet_length(v), md5(v) from s.big";
        assertThat(duet.askReserve(hash)).isEqualTo(duet.askMain(hash)).startsWith("104400000|");
        new Scenario(duet).cleanUp();
    }

    @Test
    @Order(3)
    void hostileDefaultsChangeNothingAndAWin1251DatabaseKeepsItsBytes() {
        recreateDatabases("WIN1251");
        String hostile = Stream.of(
                        "datestyle = 'SQL, DMY'",
                        "intervalstyle = sql_standard",
                        "extra_float_digits = -5",
                        "search_path = nowhere",
                        "xmloption = document",
                        "array_nulls = off",
                        "bytea_output = escape",
                        "timezone = 'Asia/Kathmandu'",
                        "statement_timeout = '2s'")
                .map(setting -> "alter database " + duet.sandbox.main().database() + " set " + setting)
                .collect(joining("; "));
        duet.onMain("""
                create schema s;
                create table s.t (id int, "имя" text default 'ё', f float8, d date default '2026-02-01', i interval, x xml, a text[], b bytea,
                    t timestamptz check (t > '2026-02-01 00:00+03'));
                insert into s.t select g, 'Съешь №' || g, g / 7::float8, date '2026-01-01' + g, '-1 day +1 hour', 'a<b/>', '{NULL}', '\\x00ff', now()
                from generate_series(1, 50) g""");
        duet.onMain(hostile);
        duet.onReserve(hostile.replace("DMY", "MDY"));
        duet.startController();
        play("-- @copy\n-- @same\n");
        // The one byte to which this encoding gives no character.
        refusesOnlyTheObjectsWithSuchBytes("\\230");
    }

    @Test
    @Order(4)
    void anSqlAsciiDatabaseKeepsBytesThatAreValidInNoEncoding() {
        assumeTrue(engine == Engine.POSTGRESQL, "Greenplum has no SQL_ASCII databases");
        recreateDatabases("SQL_ASCII");
        duet.startController();
        duet.onMain("create table public.t as select g id, E'\\xff\\xfe\\x80' || g v from generate_series(1, 50) g");
        duet.replicate("public.t");
        String bytes = "select md5(v) from public.t order by id";
        assertThat(duet.askReserve(bytes)).isEqualTo(duet.askMain(bytes));
        refusesOnlyTheObjectsWithSuchBytes("\\351");
    }

    private static void refusesOnlyTheObjectsWithSuchBytes(String octal) {
        duet.onMain("""
                set client_min_messages = error;
                create schema odd;
                create table odd.fine (id int);
                create table odd.noted (id int);
                comment on table odd.noted is E'caf$';
                create type odd.kind as enum ('a');
                comment on type odd.kind is E'caf$';
                create function odd.plain() returns int language sql as 'select 1';
                create function odd.spoiled() returns text language sql as E'select ''caf$''::text';
                do $$ begin
                    execute format('create table odd.%I (id int)', E'caf$');
                    execute format('create view odd.%I as select * from odd.fine', E'vue$');
                    execute format('create schema %1$I; create table %1$I.t (id int)', E'sch$');
                end $$""".replace("$'", octal + "'"));
        Cli.Result seeding = duet.duet("enqueue", "--all", "--wait");
        assertThat(seeding.status()).isEqualTo(1);
        assertThat(seeding.err())
                .contains(
                        "odd.noted: its definition or a comment",
                        "sch" + octal + "\".t",
                        "caf" + octal + "\"",
                        ": its name has bytes");
        assertThat(duet.duet("sync-schema").out())
                .contains("FAILED: function odd.spoiled()", "FAILED: type odd.kind", "FAILED: view odd.\"vue")
                .doesNotContain("everything");
        assertThat(duet.askReserve("select odd.plain() + count(*) from odd.fine"))
                .isEqualTo("1");
        assertThat(duet.duet("verify").out())
                .contains("odd.noted", "caf" + octal)
                .doesNotContain("odd.fine");
        duet.duet("cancel", "--yes").ok();
    }

    private static void play(String script) {
        Scenario scenario = new Scenario(duet);
        try {
            scenario.play(script);
        } finally {
            scenario.cleanUp();
        }
    }

    /** Leaves Duet installed in them, and no controller running. */
    private static void recreateDatabases(String encoding) {
        duet.stopControllers();
        for (Endpoint site : List.of(duet.sandbox.main(), duet.sandbox.reserve())) {
            String elsewhere = site.jdbcUrl().replace("/" + site.database() + "?", "/postgres?");
            Unchecked.run(() -> {
                try (Connection connection = DriverManager.getConnection(elsewhere);
                        Statement statement = connection.createStatement()) {
                    statement.execute("drop database " + site.database());
                    statement.execute("create database " + site.database() + " template template0 encoding '" + encoding
                            + "' lc_collate 'C' lc_ctype 'C'");
                }
            });
        }
        try (Db state = new Db(duet.sandbox.state())) {
            state.run("drop schema duet_state cascade");
        }
        Unchecked.run(
                () -> MoreFiles.deleteDirectoryContents(duet.sandbox.archive(), RecursiveDeleteOption.ALLOW_INSECURE));
        duet.duet("init").ok();
    }
}
