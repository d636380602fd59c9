package duet.warehouse.shape;

import duet.model.TableName;
import duet.model.shape.Distribution;
import duet.model.shape.Placement;
import duet.model.shape.Relation;
import duet.model.shape.Structure;
import java.util.ArrayList;
import java.util.List;

/**
 * While a cluster is being expanded, a hash distributed table has leaves that are distributed randomly. No statement creates or
 * attaches such a leaf, so it is made like its root and then loses its key in the catalog.
 */
final class ExpandingLeaves {
    private ExpandingLeaves() {}

    /** The statements that create a member of a tree of PostgreSQL's own partitions, or a table that stands alone. */
    static List<String> create(Standby standby, Relation root, Relation table) {
        CreateSql sql = new CreateSql(standby);
        if (table.kind() != Relation.Kind.TABLE
                || !isPlaced(table, Placement.RANDOM)
                || !isPlaced(root, Placement.HASH)) {
            return sql.statements(table);
        }
        List<String> statements = new ArrayList<>(sql.statements(distributedLike(root, table)));
        statements.add(forgetKey(standby, table.name()));
        return statements;
    }

    static String forgetKey(Standby standby, TableName leaf) {
        return standby.patch("update gp_distribution_policy set distkey = '', distclass = '' where localoid = "
                + Catalog.oidOf(leaf) + "; " + CreateSql.touch(leaf));
    }

    private static boolean isPlaced(Relation relation, Placement placement) {
        Distribution distribution = relation.structure().distribution();
        return distribution != null && distribution.placement() == placement;
    }

    private static Relation distributedLike(Relation root, Relation leaf) {
        Structure own = leaf.structure();
        Structure keyed = new Structure(
                own.unlogged(),
                own.ofType(),
                own.accessMethod(),
                own.options(),
                own.tablespace(),
                root.structure().distribution(),
                own.partitionKey(),
                own.partitionOf(),
                own.bound(),
                own.source());
        return new Relation(
                leaf.name(),
                leaf.kind(),
                keyed,
                leaf.columns(),
                leaf.parents(),
                leaf.owner(),
                leaf.customPrivileges(),
                leaf.grants(),
                leaf.features());
    }
}
