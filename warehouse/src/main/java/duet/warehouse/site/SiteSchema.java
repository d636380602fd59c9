package duet.warehouse.site;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.Sql;
import duet.model.TextFiles;
import duet.warehouse.Session;
import duet.warehouse.UserTables;
import duet.warehouse.dialect.Capability;
import java.util.List;
import java.util.stream.Stream;

/** The SQL that installs and upgrades the duet schema. */
public final class SiteSchema {
    private static final String WORD = "[[:space:]]*(\"([^\"]|\"\")+\"|[^[:space:].\"]+)[[:space:]]*";

    /** Each brings the schema to the format of its number. A released one never changes. The functions are made anew after them. */
    private static final List<String> MIGRATIONS = List.of(
            "V1__tables.sql", "V2__records.sql", "V3__installation_and_follow_ups.sql", "V4__runs_and_points.sql");

    static final int FORMAT = MIGRATIONS.size();

    private static final String ONE_AT_A_TIME = "lock duet.outstanding in exclusive mode;\n";

    private SiteSchema() {}

    /** To be run in one transaction. */
    public static String install(Session session, SiteRecord site) {
        return migrations(0, session)
                + render("access.sql", session) + revokeDefaults(session)
                + "insert into duet.site values (" + Sql.literal(site.name()) + ", "
                + Sql.literal(site.role().toString())
                + ", " + site.epoch() + ", " + FORMAT + ", " + site.ledEpoch() + ", "
                + (site.upstream() == null ? "null" : Sql.literal(site.upstream())) + ");\n";
    }

    /** Runs planned statements of an installation or an upgrade, in one transaction. */
    public static void apply(Session session, String statements) {
        session.begin();
        session.execute(statements);
        session.commit();
    }

    /** Brings an earlier release's schema up to this one's, in a transaction of its own. Returns whether it had to. */
    @CanIgnoreReturnValue
    public static boolean upgrade(Session session) {
        if (isCurrent(session)) {
            return false;
        }
        session.begin();
        // On Greenplum it waits for the loads in progress, and new ones would wait for it.
        session.execute("set local lock_timeout = '300ms'");
        upgradeWithin(session);
        session.commit();
        return true;
    }

    public static boolean isCurrent(Session session) {
        return format(session) >= FORMAT;
    }

    private static int format(Session session) {
        return session.one("select format from duet.site", row -> row.getInt(1));
    }

    /** The statements of an upgrade, if one is due. They lock no table that ETL uses. */
    public static String upgradeSql(Session session) {
        int format = format(session);
        return format >= FORMAT
                ? ""
                : ONE_AT_A_TIME + migrations(format, session) + revokeDefaults(session)
                        + "update duet.site set format = " + FORMAT + ";\n";
    }

    static void upgradeWithin(Session session) {
        if (!isCurrent(session)) {
            // Whoever had the lock may have done it all.
            session.execute(ONE_AT_A_TIME);
            session.execute(upgradeSql(session));
        }
    }

    private static String migrations(int from, Session session) {
        return Stream.concat(MIGRATIONS.stream().skip(from), Stream.of("functions.sql"))
                        .map(resource -> render(resource, session))
                        .collect(joining())
                + (session.has(Capability.PUBLICATIONS) ? render("publications.sql", session) : "");
    }

    /** Default privileges would otherwise let ETL roles edit the site's role or each other's requests. */
    private static String revokeDefaults(Session session) {
        return String.join(
                "",
                session.list(
                        """
                select distinct pg_get_userbyid(grantee)
                from (select (aclexplode(defaclacl)).grantee, defaclrole from pg_default_acl) granted
                where grantee not in (0, defaclrole)""",
                        row ->
                                "revoke all on all tables in schema duet from %1$s;\nrevoke all on all sequences in schema duet from %1$s;\nrevoke all on schema duet from %1$s;\n"
                                        .formatted(Sql.identifier(row.getString(1)))));
    }

    private static String render(String resource, Session session) {
        return session.server()
                .dialect()
                .render(TextFiles.resource(SiteSchema.class, resource)
                        .replace("${word of a name}", WORD)
                        .replace("${reserved schemas}", UserTables.RESERVED_SCHEMAS));
    }

    public static boolean isPresent(Session session) {
        return hasTable(session, "site");
    }

    /** A site that is not yet upgraded lacks the later ones. */
    static boolean hasTable(Session session, String name) {
        return session.one("select to_regclass('duet." + name + "') is not null", row -> row.getBoolean(1));
    }
}
