package duet.warehouse.site;

import com.google.common.collect.Sets;
import duet.model.Sql;
import duet.warehouse.Session;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * The roles that a seed has brought and that cannot log in yet. The primary may have dropped them since, or taken rights from
 * them, so they wait for its word. They are called as facts call them.
 */
public final class WithheldLogins {
    private static final String ROLES = "select 'role ' || quote_ident(rolname) from pg_roles";

    private WithheldLogins() {}

    public static Set<String> of(Session site) {
        return new TreeSet<>(Carried.read(site, Carried.Kind.WITHHELD_LOGIN).keySet());
    }

    /** Those that can read all of the site already. Its operators and its own replicas are among them. */
    public static Set<String> exempt(Session site) {
        return Set.copyOf(
                site.list(ROLES + " where rolcanlogin and (rolsuper or rolreplication)", row -> row.getString(1)));
    }

    public static void add(Session site, Set<String> roles) {
        Set<String> known = of(site);
        if (known.isEmpty()) {
            forgetGrants(site);
        }
        Carried.add(site, Carried.Kind.WITHHELD_LOGIN, Sets.difference(roles, known), false);
    }

    /** They count only if the site is promoted before the primary has answered. */
    public static void addGrants(Session site, List<String> statements) {
        Carried.add(site, Carried.Kind.WITHHELD_GRANTS, statements, false);
    }

    public static void forget(Session site, Set<String> roles) {
        Carried.remove(site, Carried.Kind.WITHHELD_LOGIN, roles);
        forgetGrants(site);
    }

    /** For a promotion, after which the archive has had the last word. */
    public static void give(Session site) {
        Set<String> roles = of(site);
        if (!roles.isEmpty()) {
            site.list(ROLES, row -> row.getString(1)).stream()
                    .filter(roles::contains)
                    .forEach(role -> site.execute("alter " + role + " login"));
            Carried.read(site, Carried.Kind.WITHHELD_GRANTS)
                    .keySet()
                    .forEach(
                            grants -> site.execute(
                                    "do "
                                            + Sql.literal(
                                                    "begin " + grants
                                                            + "; exception when undefined_table or undefined_column or undefined_object then null; end")));
            forget(site, roles);
        }
    }

    private static void forgetGrants(Session site) {
        site.update("delete from duet.carried where kind = ?", Carried.Kind.WITHHELD_GRANTS.name());
    }
}
