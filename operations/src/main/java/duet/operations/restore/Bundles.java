package duet.operations.restore;

import com.google.common.collect.Multimaps;
import com.google.common.collect.Streams;
import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import duet.archive.Archived;
import duet.model.Manifest;
import duet.model.TableDump;
import duet.model.shape.Relation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Sorts tables into transactions. Those that were dumped together, inherit or have a foreign key between them share one. */
final class Bundles {
    private Bundles() {}

    static List<List<Archived>> of(List<Archived> tables) {
        MutableGraph<Object> ties =
                GraphBuilder.undirected().allowsSelfLoops(true).build();
        for (Archived table : tables) {
            ties.putEdge(table.name(), table.folder());
            for (Relation relation : table.table().shape().relations()) {
                Streams.concat(
                                Stream.of(relation.name()),
                                relation.parents().stream(),
                                relation.features().stream().flatMap(feature -> Stream.ofNullable(feature.target())))
                        .forEach(other -> ties.putEdge(table.name(), other));
            }
        }
        Map<Object, List<Archived>> byNode = new HashMap<>();
        List<List<Archived>> bundles = new ArrayList<>();
        for (Archived table : tables) {
            List<Archived> bundle = byNode.get(table.name());
            if (bundle == null) {
                bundle = new ArrayList<>();
                bundles.add(bundle);
                for (Object node : Graphs.reachableNodes(ties, table.name())) {
                    byNode.put(node, bundle);
                }
            }
            bundle.add(table);
        }
        return bundles;
    }

    /** The bundle's versions, cut down to its tables. A copy under another name brings no views. */
    static List<Manifest> versionsOf(List<Archived> bundle) {
        return Multimaps.index(bundle, table -> table.folder()).asMap().values().stream()
                .map(together -> {
                    Manifest whole = together.iterator().next().version();
                    List<TableDump> tables =
                            together.stream().map(Archived::table).toList();
                    return new Manifest(
                            whole.folder(),
                            whole.source(),
                            List.of(),
                            tables,
                            List.of(),
                            together.stream().noneMatch(table -> isCopy(table.table(), whole))
                                    ? whole.views()
                                    : List.of(),
                            List.of(),
                            List.of());
                })
                .toList();
    }

    private static boolean isCopy(TableDump table, Manifest version) {
        return version.tables().stream()
                .noneMatch(own -> own.name().equals(table.name()) && own.parts().equals(table.parts()));
    }
}
