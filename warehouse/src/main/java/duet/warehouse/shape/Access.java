package duet.warehouse.shape;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import duet.model.shape.Grant;
import duet.model.shape.Relation;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Who owns a relation, and who may do what with it. */
public record Access(String owner, boolean customPrivileges, List<Grant> grants) {
    static Access of(Relation relation) {
        return new Access(relation.owner(), relation.customPrivileges(), relation.grants());
    }

    public boolean agreesWith(Access other) {
        return owner.equals(other.owner) && hasGrantsOf(other);
    }

    boolean hasGrantsOf(Access other) {
        return customPrivileges == other.customPrivileges && Set.copyOf(grants).equals(Set.copyOf(other.grants));
    }

    /** For a table that may lack some of the columns. */
    public Access within(Collection<String> columns) {
        return new Access(
                owner,
                customPrivileges,
                grants.stream()
                        .filter(grant -> grant.column() == null || columns.contains(grant.column()))
                        .toList());
    }

    /** Without the grants that fail the test, and those that were passed on from them. The owner keeps its own. */
    Access keeping(Predicate<Grant> test) {
        List<Grant> kept = grants.stream()
                .filter(grant -> owner.equals(grant.grantee()) || test.test(grant))
                .toList();
        return kept.size() == grants.size()
                ? this
                : new Access(owner, customPrivileges, kept)
                        .keeping(grant -> grant.grantor().equals(owner) || Privileges.heldWithOption(kept, grant));
    }

    /** Whether somebody has a right here that the other lacks. */
    public boolean exceeds(Access other) {
        return !owner.equals(other.owner) || !other.rights().containsAll(rights());
    }

    /** With only the revokes made that lead to the other. */
    Access notBeyond(Access wanted) {
        List<Grant> single = grants.stream()
                .flatMap(grant -> grant.privileges().stream()
                        .map(privilege -> new Grant(
                                grant.column(),
                                grant.grantee(),
                                grant.grantor(),
                                List.of(privilege),
                                grant.grantable())))
                .toList();
        return new Access(owner, customPrivileges, single).keeping(wanted::covers);
    }

    private boolean covers(Grant other) {
        return owner.equals(other.grantee())
                || grants.stream()
                        .anyMatch(grant -> Objects.equals(grant.grantee(), other.grantee())
                                && (grant.column() == null || grant.column().equals(other.column()))
                                && (grant.grantable() || !other.grantable())
                                && grant.privileges().containsAll(other.privileges()));
    }

    public Relation onto(Relation relation) {
        return new Relation(
                relation.name(),
                relation.kind(),
                relation.structure(),
                relation.columns(),
                relation.parents(),
                owner,
                customPrivileges,
                grants,
                relation.features());
    }

    /** In words, what it takes to get from this to the other. */
    public List<String> stepsTo(Access wanted) {
        Set<String> held = rights();
        Set<String> due = wanted.rights();
        return Streams.concat(
                        owner.equals(wanted.owner) ? Stream.<String>empty() : Stream.of("owner " + wanted.owner),
                        Sets.difference(held, due).stream().map(right -> "revoke " + right),
                        Sets.difference(due, held).stream().map(right -> "grant " + right))
                .toList();
    }

    private Set<String> rights() {
        return grants.stream()
                .filter(grant -> !owner.equals(grant.grantee()))
                .flatMap(grant -> grant.privileges().stream()
                        .map(privilege -> Ascii.toLowerCase(privilege)
                                + (grant.column() == null ? "" : " (" + grant.column() + ")")
                                + " for " + requireNonNullElse(grant.grantee(), "public")
                                + (grant.grantable() ? " with grant option" : "")))
                .collect(toCollection(TreeSet::new));
    }
}
