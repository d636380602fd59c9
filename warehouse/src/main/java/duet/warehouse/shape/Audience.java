package duet.warehouse.shape;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import duet.model.TableName;
import duet.model.shape.Relation;
import duet.warehouse.Cells;
import duet.warehouse.Located;
import duet.warehouse.Session;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Who can get at a site's tables. */
public final class Audience {
    private static final String PUBLIC = "public";
    private static final String ADMITTED = """
            select role from pg_namespace n, (select rolname from pg_roles union all select 'public'::name) roles (role)
            where nspname = ?::name and has_schema_privilege(role, n.oid, 'usage')""";
    private static final String GRANTS = "select oid, pg_get_userbyid(relowner), " + Acl.flatten("relacl")
            + " as acl from pg_class where oid = any (?::oid[]) union all select attrelid, null, "
            + Acl.flatten("attacl")
            + " from pg_attribute where attrelid = any (?::oid[]) and attacl is not null and not attisdropped";

    private final Set<String> admitted;

    private Audience(Set<String> admitted) {
        this.admitted = admitted;
    }

    /** The roles with USAGE on a schema. One that the site lacks has none. */
    public static Audience of(Session site, String schema) {
        return new Audience(Set.copyOf(site.list(ADMITTED, row -> row.getString(1), schema)));
    }

    /** For a table of this schema that is to stand in another, where a grant that is idle here could open it. */
    public Relation confine(Relation table) {
        return Access.of(table)
                .keeping(grant -> admitted.contains(requireNonNullElse(grant.grantee(), PUBLIC)))
                .onto(table);
    }

    /** The owner of each relation, and the roles that were granted SELECT on any of it. */
    public static Map<TableName, Set<String>> readersOf(Session site, Collection<TableName> relations) {
        Map<Long, TableName> names = new HashMap<>();
        Located.find(site, relations).forEach((name, found) -> names.put(found.oid(), name));
        Map<TableName, Set<String>> readers = new HashMap<>();
        site.forEach(
                GRANTS,
                row -> {
                    Set<String> roles =
                            readers.computeIfAbsent(requireNonNull(names.get(row.getLong(1))), name -> new TreeSet<>());
                    Optional.ofNullable(row.getString(2)).ifPresent(roles::add);
                    Acl.grants(null, Cells.texts(row, "acl")).stream()
                            .filter(grant -> grant.privileges().contains("SELECT"))
                            .forEach(grant -> roles.add(requireNonNullElse(grant.grantee(), PUBLIC)));
                },
                names.keySet(),
                names.keySet());
        return readers;
    }
}
