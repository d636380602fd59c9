package duet.warehouse.shape;

import static java.util.Comparator.comparing;

import com.google.common.collect.Lists;
import duet.model.TableName;
import duet.model.shape.Column;
import duet.model.shape.Feature;
import duet.model.shape.Grant;
import duet.model.shape.Relation;
import duet.model.shape.Structure;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A relation while its rows are gathered from several catalogs. */
final class Draft {
    final long oid;
    final TableName name;
    final Relation.Kind kind;
    final List<Column> columns = new ArrayList<>();
    final List<TableName> parents = new ArrayList<>();
    final List<Grant> grants = new ArrayList<>();
    final List<Feature> features = new ArrayList<>();
    /** Its partitions, in order, and then its sequences. */
    final List<Long> members = new ArrayList<>();

    final Structure structure;
    /** The kinds of feature that are worth asking for. */
    final Set<String> mayHave = new HashSet<>();
    /** How many columns it has, or has had. */
    int width;

    final String owner;
    private final boolean customPrivileges;

    Draft(long oid, TableName name, Relation.Kind kind, Structure structure, String owner, boolean customPrivileges) {
        this.oid = oid;
        this.name = name;
        this.kind = kind;
        this.structure = structure;
        this.owner = owner;
        this.customPrivileges = customPrivileges;
    }

    boolean isPartition() {
        return structure.partitionOf() != null;
    }

    /** Takes an array in which each kind's name is followed by its definition, or by null if there is none. */
    void addFeatures(String subject, List<String> pairs, boolean inherited, @Nullable TableName target) {
        for (List<String> pair : Lists.partition(pairs, 2)) {
            if (pair.get(1) != null) {
                features.add(new Feature(Feature.Kind.valueOf(pair.get(0)), subject, pair.get(1), inherited, target));
            }
        }
    }

    /** @param sameColumns a list to share if it equals this relation's, since thousands of leaves may have it */
    Relation build(List<Column> sameColumns) {
        features.sort(comparing(Feature::kind).thenComparing(Feature::name));
        List<Column> own = columns.equals(sameColumns) ? sameColumns : columns;
        return new Relation(name, kind, structure, own, parents, owner, customPrivileges, grants, features);
    }
}
