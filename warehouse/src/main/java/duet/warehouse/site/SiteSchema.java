package duet.warehouse.site;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.Sql;
import duet.model.TextFiles;
import duet.warehouse.Dialect;
import duet.warehouse.Session;
import java.util.regex.Pattern;

/** The SQL that installs and upgrades the duet schema. */
public final class SiteSchema {
    private static final Pattern PLACEHOLDER =
            Pattern.compile("\\$\\{(word|distributed|exclusively|partition|unhidden|regclass argument) ([^}]*)}");

    private SiteSchema() {}

    /** To be run in one transaction. */
    public static String install(Session session, SiteRecord site) {
        return render("tables.sql", session.dialect()) + repeatable(session.dialect())
                + render("access.sql", session.dialect()) + revokeDefaults(session)
                + "insert into duet.site values (" + Sql.literal(site.name()) + ", "
                + Sql.literal(site.role().toString())
                + ", " + site.epoch() + ", " + SiteRecord.FORMAT + ", " + site.ledEpoch() + ", "
                + (site.upstream() == null ? "null" : Sql.literal(site.upstream())) + ");\n";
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
        return session.one("select format >= " + SiteRecord.FORMAT + " from duet.site", row -> row.getBoolean(1));
    }

    /** The statements of an upgrade. They lock no table that ETL uses, and of two upgrades one waits for the other. */
    public static String upgradeSql(Session session) {
        return "lock duet.outstanding in exclusive mode;\n" + repeatable(session.dialect()) + revokeDefaults(session)
                + "update duet.site set format = " + SiteRecord.FORMAT + ";\n";
    }

    static void upgradeWithin(Session session) {
        if (!isCurrent(session)) {
            session.execute(upgradeSql(session));
        }
    }

    private static String repeatable(Dialect dialect) {
        return render("functions.sql", dialect)
                + render("records.sql", dialect)
                + (dialect.hasSegments() ? "" : render("publications.sql", dialect));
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

    private static String render(String resource, Dialect dialect) {
        String template = TextFiles.resource(SiteSchema.class, resource);
        return PLACEHOLDER.matcher(template).replaceAll(found -> switch (found.group(1)) {
            case "word" -> "[[:space:]]*(\"([^\"]|\"\")+\"|[^[:space:].\"]+)[[:space:]]*";
            case "distributed" -> dialect.hasSegments() ? " distributed " + found.group(2) : "";
            case "exclusively" -> dialect.hasSegments() ? "lock " + found.group(2) + " in exclusive mode nowait;" : "";
            case "partition" ->
                (dialect == Dialect.GREENPLUM_6
                                ? "(select true from pg_partition_rule where parchildrelid = %s)"
                                : "(select relispartition from pg_class where oid = %s)")
                        .formatted(found.group(2));
            case "unhidden" ->
                dialect == Dialect.GREENPLUM_6 ? "true" : "row_security_active(" + found.group(2) + ") is not true";
            default -> regclassArgument(dialect, found.group(2));
        });
    }

    static String regclassArgument(Dialect dialect, String text) {
        return dialect == Dialect.GREENPLUM_6 ? "pg_catalog.textout(" + text + ")" : text;
    }
}
