package duet.warehouse.site;

import duet.model.Sql;
import duet.warehouse.Session;
import java.util.Optional;

/**
 * The installation that a site belongs to.
 *
 * @param database the name that its database had when it joined, which tells a copy from the site itself
 */
public record SiteOwner(String installation, String database) {
    /** Empty until a site that an earlier release set up has been given its id. */
    public static Optional<SiteOwner> find(Session site) {
        return !SiteSchema.hasTable(site, "installation")
                ? Optional.empty()
                : site
                        .list(
                                "select id, database from duet.installation",
                                row -> new SiteOwner(row.getString(1), row.getString(2)))
                        .stream()
                        .findFirst();
    }

    /** Gives a site of the present format an owner, unless it has one. */
    public void claim(Session site) {
        site.begin();
        site.execute("lock duet.installation in exclusive mode");
        if (find(site).isEmpty()) {
            site.execute(sql());
        }
        site.commit();
    }

    /** Replaces any other owner. */
    public String sql() {
        return "delete from duet.installation;\ninsert into duet.installation values (" + Sql.literal(installation)
                + ", " + Sql.literal(database) + ");\n";
    }
}
