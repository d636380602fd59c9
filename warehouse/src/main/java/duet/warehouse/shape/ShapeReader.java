package duet.warehouse.shape;

import static java.util.Comparator.comparing;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import duet.model.Pages;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.shape.Column;
import duet.model.shape.Relation;
import duet.model.shape.SequenceValue;
import duet.model.shape.Shape;
import duet.warehouse.Session;
import duet.warehouse.change.LargeObjects;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Reads shapes from a site's catalog, one level of their trees at a time. */
public final class ShapeReader {
    /** Bounds the rows that one query returns, since a table may have thousands of leaves. */
    private static final int RELATIONS_PER_QUERY = 500;

    private static final int COLUMNS_PER_QUERY = 10_000;

    private final Session session;
    private final Map<Long, Relation> relations = new HashMap<>();
    private final Map<Long, List<Long>> members = new HashMap<>();
    private final Map<Long, Long> rootOfMember = new HashMap<>();
    private final Map<TableName, SequenceValue> values = new HashMap<>();

    private ShapeReader(Session session) {
        this.session = session;
    }

    /**
     * Reads the shapes of these roots, tables in the order of their names, within the caller's transaction. Names that are
     * missing, or that are partitions, are left out. It waits for no lock.
     */
    public static List<Shape> read(Session session, Collection<TableName> roots) {
        return roots.isEmpty()
                ? List.of()
                : Catalog.byIndex(session, () -> {
                    List<Occupant> found = Occupant.of(session, roots).stream()
                            .filter(occupant -> occupant.isRoot() || occupant.isIndex())
                            .filter(occupant -> !occupant.name().equals(TableName.LARGE_OBJECTS))
                            .toList();
                    List<Shape> shapes = new ArrayList<>(readAll(session, found));
                    if (roots.contains(TableName.LARGE_OBJECTS)) {
                        shapes.add(LargeObjects.shape(session));
                    }
                    return shapes;
                });
    }

    /** One relation, which may be a partition, without its own partitions. */
    public static Relation alone(Session session, TableName name) {
        return Catalog.byIndex(session, () -> {
            ShapeReader reader = new ShapeReader(session);
            reader.readRelations(Lists.transform(Occupant.of(session, List.of(name)), Occupant::oid));
            return reader.relations.values().stream()
                    .findAny()
                    .orElseThrow(() -> Problem.BUSY.error(name, "it was dropped or renamed meanwhile"));
        });
    }

    /** For a standby, where a name may be held by something that is no shape and must merely make way. */
    static Map<TableName, Shape> readLocal(Session session, Collection<TableName> roots) {
        return roots.isEmpty()
                ? Map.of()
                : Catalog.byIndex(session, () -> {
                    List<Occupant> found = Occupant.of(session, roots).stream()
                            .filter(occupant -> occupant.isRoot() && occupant.relkind() != 'c')
                            .toList();
                    return Maps.uniqueIndex(readAll(session, found), Shape::name);
                });
    }

    private static List<Shape> readAll(Session session, List<Occupant> found) {
        List<Long> roots = found.stream()
                .sorted(comparing(Occupant::name))
                .map(Occupant::oid)
                .toList();
        ShapeReader reader = new ShapeReader(session);
        List<Long> level = roots;
        while (!level.isEmpty()) {
            Lists.partition(level, RELATIONS_PER_QUERY).forEach(reader::readRelations);
            level = reader.membersOf(level).stream()
                    .filter(oid -> !reader.relations.containsKey(oid))
                    .toList();
        }
        return roots.stream()
                .filter(reader.relations::containsKey)
                .map(reader::shapeOf)
                .toList();
    }

    private void readRelations(List<Long> oids) {
        Map<Long, Draft> drafts = Maps.uniqueIndex(RelationRows.read(session, oids), draft -> draft.oid);
        drafts.values().forEach(draft -> OwnersMaintenance.imply(session, draft.owner, draft.grants));
        FeatureRows.readLater(session, drafts);
        Pages.of(drafts.values(), draft -> draft.width, COLUMNS_PER_QUERY)
                .forEach(page -> ColumnRows.read(session, Maps.uniqueIndex(page, draft -> draft.oid)));
        session.flush();
        NotNulls.read(session, drafts);
        Sequences.read(session, drafts.values()).forEach(value -> values.put(value.sequence(), value));
        for (Draft draft : drafts.values()) {
            long rootOid = rootOfMember.getOrDefault(draft.oid, draft.oid);
            Relation root = relations.get(rootOid);
            List<Column> rootColumns = root == null ? List.of() : root.columns();

            relations.put(draft.oid, draft.build(rootColumns));
            members.put(draft.oid, draft.members);
            draft.members.forEach(member -> rootOfMember.put(member, rootOid));
        }
    }

    private List<Long> membersOf(List<Long> level) {
        return level.stream()
                .flatMap(oid -> members.getOrDefault(oid, List.of()).stream())
                .toList();
    }

    private Shape shapeOf(long root) {
        List<Relation> all = new ArrayList<>();
        for (List<Long> level = List.of(root); !level.isEmpty(); level = membersOf(level)) {
            level.stream().map(relations::get).filter(Objects::nonNull).forEach(all::add);
        }
        return new Shape(
                all,
                all.stream()
                        .map(relation -> values.get(relation.name()))
                        .filter(Objects::nonNull)
                        .toList());
    }
}
