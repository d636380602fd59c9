package duet.warehouse.site;

import duet.model.Sql;
import duet.model.TextFiles;
import duet.warehouse.Dialect;
import duet.warehouse.Session;
import java.util.regex.Pattern;

/** The SQL that installs the duet schema. */
public final class SiteSchema {
    private static final Pattern PLACEHOLDER =
            Pattern.compile("\\$\\{(word|distributed|exclusively|regclass argument) ([^}]*)}");

    private SiteSchema() {}

    /** To be run in one transaction. */
    public static String install(Session session, SiteRecord site) {
        return render("tables.sql", session.dialect()) + revokeDefaults(session)
                + "insert into duet.site values (" + Sql.literal(site.name()) + ", "
                + Sql.literal(site.role().toString())
                + ", " + site.epoch() + ", " + SiteRecord.FORMAT + ", " + site.ledEpoch() + ", "
                + (site.upstream() == null ? "null" : Sql.literal(site.upstream())) + ");\n";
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
            default -> regclassArgument(dialect, found.group(2));
        });
    }

    static String regclassArgument(Dialect dialect, String text) {
        return dialect == Dialect.GREENPLUM_6 ? "pg_catalog.textout(" + text + ")" : text;
    }
}
