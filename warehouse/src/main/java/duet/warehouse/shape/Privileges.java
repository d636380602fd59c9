package duet.warehouse.shape;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Grant;
import duet.model.shape.Relation;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** The statements that give a relation its owner and exactly its grants, whatever it had before. */
final class Privileges {
    private Privileges() {}

    static boolean agree(Relation local, Relation wanted) {
        return Access.of(local).agreesWith(Access.of(wanted));
    }

    static List<String> statements(Standby standby, Relation local, Relation wanted) {
        return statements(standby, wanted.name(), wanted.kind().isSequence(), Access.of(local), Access.of(wanted));
    }

    static List<String> statements(Standby standby, TableName name, boolean sequence, Access local, Access wanted) {
        if (local.agreesWith(wanted)) {
            return List.of();
        }
        String object = object(name, sequence);
        boolean anyGrants = !local.hasGrantsOf(wanted) || !local.grants().isEmpty();
        List<String> statements = new ArrayList<>();
        if (anyGrants) {
            statements.addAll(revokeAll(object, local.owner(), local.grants()));
        }
        if (!local.owner().equals(wanted.owner())) {
            statements.add(setOwner(name, wanted.owner()));
        }
        if (anyGrants && !wanted.customPrivileges()) {
            // No REVOKE leads back to the state in which nothing was ever granted, and pg_dump can tell.
            statements.add(standby.patch("update pg_class set relacl = null where oid = " + Catalog.oidOf(name)));
        }
        statements.addAll(grantAll(object, wanted.owner(), wanted.grants()));
        return statements;
    }

    static String object(TableName name, boolean sequence) {
        return (sequence ? "SEQUENCE " : "TABLE ") + name.sql();
    }

    static String setOwner(TableName relation, String owner) {
        return "ALTER TABLE " + relation.sql() + " OWNER TO " + Sql.identifier(owner);
    }

    /** @param object as GRANT names it, such as FUNCTION f(integer) */
    static List<String> revokeAll(String object, String owner, List<Grant> grants) {
        Set<String> statements = new LinkedHashSet<>();
        for (Grant grant : Lists.reverse(inOrderOfAuthority(owner, grants))) {
            statements.add(as(
                    grant,
                    owner,
                    "REVOKE " + privileges(grant) + " ON " + object + " FROM " + grantee(grant) + " CASCADE"));
        }
        statements.add("REVOKE ALL ON " + object + " FROM PUBLIC, " + Sql.identifier(owner) + " CASCADE");
        return List.copyOf(statements);
    }

    static List<String> grantAll(String object, String owner, List<Grant> grants) {
        Stream<String> listed = inOrderOfAuthority(owner, grants).stream()
                .map(grant -> as(
                        grant,
                        owner,
                        "GRANT " + privileges(grant) + " ON " + object + " TO " + grantee(grant)
                                + (grant.grantable() ? " WITH GRANT OPTION" : "")));
        Stream<String> implied = OwnersMaintenance.isImplied(owner, grants)
                ? Stream.of("GRANT ALL ON " + object + " TO " + Sql.identifier(owner))
                : Stream.empty();
        return Stream.concat(listed, implied).toList();
    }

    /** Every role that must exist before a relation can have its owner and grants. */
    static Stream<String> roles(Relation relation) {
        return Stream.concat(
                Stream.of(relation.owner()),
                relation.grants().stream().map(Grant::grantee).filter(Objects::nonNull));
    }

    /** Keeps the order, except that nobody passes on a privilege before receiving it. */
    private static List<Grant> inOrderOfAuthority(String owner, List<Grant> grants) {
        List<Grant> waiting = new ArrayList<>(OwnersMaintenance.spelled(grants));
        List<Grant> ordered = new ArrayList<>();
        while (!waiting.isEmpty()) {
            Grant next = waiting.stream()
                    .filter(grant -> grant.grantor().equals(owner) || heldWithOption(ordered, grant))
                    .findFirst()
                    .orElse(waiting.get(0));
            waiting.remove(next);
            ordered.add(next);
        }
        return ordered;
    }

    static boolean heldWithOption(List<Grant> given, Grant grant) {
        return given.stream()
                .filter(held -> held.grantable() && grant.grantor().equals(held.grantee()))
                .flatMap(held -> held.privileges().stream())
                .collect(toSet())
                .containsAll(grant.privileges());
    }

    private static String as(Grant grant, String owner, String statement) {
        return grant.grantor().equals(owner)
                ? statement
                : "SET LOCAL ROLE " + Sql.identifier(grant.grantor()) + "; " + statement + "; SET LOCAL ROLE NONE";
    }

    private static String privileges(Grant grant) {
        String column = grant.column() == null ? "" : " (" + Sql.identifier(grant.column()) + ")";
        return grant.privileges().stream().map(privilege -> privilege + column).collect(joining(", "));
    }

    private static String grantee(Grant grant) {
        return grant.grantee() == null ? "PUBLIC" : Sql.identifier(grant.grantee());
    }
}
