package duet.warehouse;

import duet.model.Sql;
import java.util.List;

/** Lists, creates and drops the databases of a server. */
public final class ClusterDatabases {
    /** The start of the name of each that `duet check --deep` makes. */
    public static final String SCRATCH = "duet_check_";

    private static final String SCRATCH_NAMES = "^" + SCRATCH + "[0-9a-f]{16}$";

    // The columns of the locale differ from release to release.
    private static final String OPTIONS = """
select concat_ws(' ', 'template template0', format('encoding %L', pg_encoding_to_char(encoding)),
    format('lc_collate %L lc_ctype %L', datcollate, datctype),
    case j->>'datlocprovider'
        when 'i' then format('locale_provider icu icu_locale %L', coalesce(j->>'datlocale', j->>'daticulocale'))
        when 'b' then format('locale_provider builtin builtin_locale %L', j->>'datlocale')
        when 'c' then 'locale_provider libc' end,
    'icu_rules ' || quote_literal(j->>'daticurules'))
from pg_database d, row_to_json(d) j where datname = current_database()""";

    private ClusterDatabases() {}

    public static List<String> all(Session session) {
        return session.list("select datname from pg_database", row -> row.getString(1));
    }

    /** Those that users can keep data in. */
    public static List<String> ofUsers(Session session) {
        return session.list(
                "select datname from pg_database where datallowconn and not datistemplate and datname <> 'gpperfmon' and datname !~ ? order by 1",
                row -> row.getString(1),
                SCRATCH_NAMES);
    }

    /** Those that a check which was killed has left behind. */
    public static List<String> abandonedScratch(Session session) {
        return session.list(
                "select datname from pg_database where datname ~ ? and datdba = (select oid from pg_roles where rolname = session_user) and datname not in (select datname from pg_stat_activity where datname is not null)",
                row -> row.getString(1),
                SCRATCH_NAMES);
    }

    /** Whether this is the database that every server is born with, and nobody has put a table in it. */
    public static boolean isUnusedDefault(Session session) {
        return session.database().name().equals("postgres")
                && UserTables.list(session).isEmpty();
    }

    /** Makes an empty database with the encoding and the locale of the one that {@code model} is in. Nobody may enter it yet. */
    public static List<String> createSql(String name, Session model) {
        return List.of(
                "create database " + Sql.identifier(name) + " " + model.one(OPTIONS, row -> row.getString(1)),
                "revoke all on database " + Sql.identifier(name) + " from public");
    }

    /** Runs what {@link #createSql} has given. */
    public static void create(Session server, List<String> script) {
        script.forEach(server::execute);
    }

    /** A session of the same server, from which this database can be created or dropped. */
    public static Session connectBeside(Database database, String applicationName) {
        return database.named(database.label(), "postgres").connect(applicationName);
    }

    /** Ends its sessions first. */
    public static void drop(Session session, String name) {
        session.list("select pg_terminate_backend(pid) from pg_stat_activity where datname = ?", row -> true, name);
        session.execute("drop database if exists " + Sql.identifier(name));
    }
}
