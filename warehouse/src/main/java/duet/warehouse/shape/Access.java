package duet.warehouse.shape;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import duet.model.shape.Feature;
import duet.model.shape.Grant;
import duet.model.shape.Relation;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Who owns a relation, and who may do what with it. */
public record Access(String owner, boolean customPrivileges, List<Grant> grants) {
    private static final Set<Feature.Kind> OF_ROWS = EnumSet.of(
            Feature.Kind.ROW_SECURITY,
            Feature.Kind.FORCED_ROW_SECURITY,
            Feature.Kind.POLICY,
            Feature.Kind.POLICY_COMMENT);

    static Access of(Relation relation) {
        return new Access(relation.owner(), relation.customPrivileges(), relation.grants());
    }

    static boolean secures(Feature feature) {
        return OF_ROWS.contains(feature.kind());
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
