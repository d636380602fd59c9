package duet.warehouse.shape;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import duet.model.shape.Grant;
import duet.warehouse.Session;
import duet.warehouse.dialect.Capability;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Since PostgreSQL 17 an owner needs the privilege MAINTAIN to vacuum, analyze or refresh. So that an upgrade does not take
 * that away, a shape implies it for an owner who has all other privileges, on every release.
 */
final class OwnersMaintenance {
    private static final String MAINTAIN = "MAINTAIN";
    /** Stands among the privileges of an owner who has given up only that one. */
    private static final String RENOUNCED = "NO MAINTAIN";

    private static final Set<String> OTHERS =
            Set.of("DELETE", "INSERT", "REFERENCES", "SELECT", "TRIGGER", "TRUNCATE", "UPDATE");

    private OwnersMaintenance() {}

    /** Turns a relation's grants as the server lists them into those of its shape. */
    static void imply(Session session, String owner, List<Grant> grants) {
        if (session.has(Capability.MAINTAIN_PRIVILEGE)
                && ownPrivileges(owner, grants).containsAll(OTHERS)) {
            grants.replaceAll(grant -> isOwn(owner, grant) ? toggled(grant) : grant);
        }
    }

    static boolean isImplied(String owner, List<Grant> grants) {
        return ownPrivileges(owner, grants).equals(OTHERS);
    }

    /** Without what is no privilege to the server. */
    static List<Grant> spelled(List<Grant> grants) {
        return grants.stream()
                .map(grant -> with(grant, Sets.difference(new TreeSet<>(grant.privileges()), Set.of(RENOUNCED))))
                .filter(grant -> !grant.privileges().isEmpty())
                .toList();
    }

    private static Grant toggled(Grant grant) {
        Set<String> privileges = new TreeSet<>(grant.privileges());
        if (!privileges.remove(MAINTAIN)) {
            privileges.add(RENOUNCED);
        }
        return with(grant, privileges);
    }

    private static Set<String> ownPrivileges(String owner, List<Grant> grants) {
        return grants.stream()
                .filter(grant -> isOwn(owner, grant))
                .flatMap(grant -> grant.privileges().stream())
                .collect(toSet());
    }

    private static boolean isOwn(String owner, Grant grant) {
        return grant.column() == null
                && !grant.grantable()
                && owner.equals(grant.grantee())
                && owner.equals(grant.grantor());
    }

    private static Grant with(Grant grant, Set<String> privileges) {
        return new Grant(grant.column(), grant.grantee(), grant.grantor(), List.copyOf(privileges), grant.grantable());
    }
}
