package duet.warehouse.schema;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Ascii;
import duet.warehouse.Session;
import duet.warehouse.Unreadable;
import duet.warehouse.dialect.Capability;
import duet.warehouse.dialect.Phrase;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads the facts of roles, resource queues, resource groups and profiles from the catalog. Archives hold these facts, and two
 * agree only if their text does, so their spelling must not change.
 */
final class Globals {
    static final String ATTRIBUTES = "attributes";

    private static final Pattern PARAMETER_GRANT =
            Pattern.compile("GRANT ([A-Z ]+) ON PARAMETER (\\S+) TO (.+?)( WITH GRANT OPTION)?", Pattern.DOTALL);

    private Globals() {}

    static List<Fact> read(SchemaSite site) {
        Session session = site.session();
        List<Fact> facts = new ArrayList<>();
        if (session.has(Capability.RESOURCE_QUEUES)) {
            facts.addAll(Catalog.factsOf(session, "resource-queues.sql"));
            facts.addAll(Catalog.factsOf(session, "resource-groups.sql"));
        }
        facts.addAll(Catalog.factsOf(session, "role-attributes.sql"));
        if (!session.list(session.sql(Phrase.PROFILES), row -> true).isEmpty()) {
            facts.addAll(Catalog.factsOf(session, "profiles.sql"));
        }
        facts.addAll(Unreadable.list(
                session,
                session.sql(Phrase.PARAMETER_PRIVILEGES),
                4,
                row -> parameterPrivilege(row.getString(1), row.getString(2), row.getString(3), row.getBoolean(4))));
        return facts;
    }

    /** Archived facts as they are read today. Release 0.2.0 took them from pg_dumpall, and misread some of its statements. */
    static List<Fact> current(List<Fact> archived) {
        Set<String> withCores = archived.stream()
                .filter(fact -> fact.aspect().equals("cpuset"))
                .map(Fact::object)
                .collect(toSet());
        return archived.stream()
                .filter(fact -> !(fact.aspect().equals("cpu_rate_limit") && withCores.contains(fact.object())))
                .filter(fact -> !(fact.aspect().equals(ATTRIBUTES)
                        && fact.set().startsWith("ALTER " + fact.object() + " PROFILE ")))
                .flatMap(Globals::onePerPrivilege)
                .toList();
    }

    private static Stream<Fact> onePerPrivilege(Fact fact) {
        Matcher grant = PARAMETER_GRANT.matcher(fact.set());
        if (!grant.matches()) {
            return Stream.of(fact);
        }
        return (grant.group(1).equals("ALL") ? Stream.of("ALTER SYSTEM", "SET") : Stream.of(grant.group(1)))
                .map(privilege ->
                        parameterPrivilege(grant.group(2), privilege, grant.group(3), grant.group(4) != null));
    }

    private static Fact parameterPrivilege(String parameter, String privilege, String grantee, boolean grantable) {
        String what = privilege + " ON PARAMETER " + parameter;
        return new Fact(
                "",
                "parameter " + parameter,
                Ascii.toLowerCase(privilege) + " for " + grantee,
                "GRANT " + what + " TO " + grantee + (grantable ? " WITH GRANT OPTION" : ""),
                "REVOKE " + what + " FROM " + grantee + " CASCADE");
    }
}
