package duet.formats.rows;

import com.google.common.collect.Iterables;
import duet.formats.Dumper;
import duet.model.ChunkKind;
import duet.model.Piece;
import duet.model.TableName;
import duet.model.Topology;
import duet.warehouse.change.Physical;
import duet.warehouse.dump.CopyOut;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What one COPY of a part reads or, if it is split into ranges, several.
 *
 * @param queries one for each stream, or none if its one stream has the table itself
 * @param isWhole whether they give just the table's rows
 */
record PlannedCopy(
        Dumper.Order order,
        CopyOut.Scope scope,
        ChunkKind kind,
        List<Integer> streams,
        List<String> queries,
        boolean isWhole,
        List<Piece> earlier) {
    boolean onSegment() {
        return scope == CopyOut.Scope.ON_SEGMENTS;
    }

    Physical source() {
        return order.source();
    }

    TableName name() {
        return order.name();
    }

    @Nullable
    String query() {
        return Iterables.getFirst(queries, null);
    }

    IntStream segments(Topology topology) {
        return onSegment() ? IntStream.range(0, topology.segments()) : IntStream.of(Topology.COORDINATOR);
    }

    CopyOut statement(@Nullable String query, String target) {
        return new CopyOut(order.root(), source(), query, target, scope, kind == ChunkKind.BINARY);
    }
}
