package duet.operations.restore;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.TreeMultimap;
import duet.archive.Archived;
import duet.archive.Moment;
import duet.model.DuetException;
import duet.model.Format;
import duet.model.Manifest;
import duet.model.Part;
import duet.model.PartChange;
import duet.model.Problem;
import duet.model.TableDump;
import duet.model.TableName;
import duet.model.Units;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.model.shape.Structure;
import duet.sites.Site;
import duet.warehouse.Located;
import duet.warehouse.Session;
import duet.warehouse.schema.SchemaSync;
import duet.warehouse.shape.ShapeReader;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Finds the tables that a restore names, each of which may be a partition of an archived table. */
record Partitions(Site site, Moment moment, RestoreOrder order, Consumer<String> notes) {
    List<Archived> choose() throws IOException {
        Map<TableName, Archived> chosen = new TreeMap<>();
        Map<TableName, Archived> roots = new TreeMap<>();
        SetMultimap<TableName, TableName> partitions = TreeMultimap.create();
        for (TableName name : order.tables()) {
            try {
                chosen.put(name, moment.table(name));
            } catch (DuetException e) {
                Archived root = rootOf(name).filter(found -> !order.seed()).orElseThrow(() -> e);
                roots.put(root.name(), root);
                partitions.put(root.name(), name);
            }
        }
        roots.forEach((name, root) -> chosen.computeIfAbsent(
                name,
                absent -> new Archived(
                        root.version(),
                        order.as() == null
                                ? inPlace(root.table(), partitions.get(name))
                                : alone(root.table(), order.tables().get(0)))));
        return List.copyOf(chosen.values());
    }

    static boolean isPartial(TableDump table) {
        return table.parts().stream().anyMatch(part -> part.format() instanceof Format.Untouched);
    }

    /** A load gives a table its shape, and so would drop a partition that has been added since the plan. */
    static void requireAsPlanned(Session session, List<Manifest> versions) {
        for (TableDump table : versions.stream()
                .flatMap(version -> version.tables().stream())
                .filter(Partitions::isPartial)
                .toList()) {
            Located.lock(session, Located.find(session, List.of(table.name())), "exclusive mode");
            if (!Lists.transform(ShapeReader.read(session, List.of(table.name())), Shape::definition)
                    .equals(List.of(table.shape().definition()))) {
                throw Problem.REFUSED.error(table.name(), "it has been altered since this restore began. Run it again");
            }
        }
    }

    /** One that the site no longer has is looked for under the starts of its name. */
    private Optional<Archived> rootOf(TableName partition) throws IOException {
        Set<TableName> candidates = new LinkedHashSet<>(List.of(Located.rootOf(
                partition, site.sessions().call(session -> Located.find(session, List.of(partition))))));
        for (int end = partition.name().indexOf('_', 1);
                end > 0;
                end = partition.name().indexOf('_', end + 1)) {
            candidates.add(new TableName(partition.schema(), partition.name().substring(0, end)));
        }
        candidates.remove(partition);
        for (TableName name : candidates) {
            try {
                Archived root = moment.table(name);
                if (root.table().shape().relations().stream()
                        .anyMatch(relation ->
                                relation.isPartition() && relation.name().equals(partition))) {
                    return Optional.of(root);
                }
            } catch (DuetException e) {
                if (e.problem() != Problem.FAILED) {
                    throw e;
                }
            }
        }
        return Optional.empty();
    }

    /** The table as the site has it now, with the archived rows of these partitions and the others untouched. */
    private TableDump inPlace(TableDump archived, Set<TableName> wanted) {
        Map<TableName, Relation> then = Maps.uniqueIndex(archived.shape().relations(), Relation::name);
        Optional<Shape> present =
                site.sessions().call(session -> SchemaSync.shapesOf(session, List.of(archived.name()))).stream()
                        .findAny();
        Map<TableName, Relation> now =
                Maps.uniqueIndex(present.map(Shape::relations).orElse(List.of()), Relation::name);
        Map<TableName, Part> parts = new HashMap<>();
        for (Part part : archived.parts()) {
            if (Stream.iterate(
                            part.table(),
                            Objects::nonNull,
                            name -> requireNonNull(then.get(name)).structure().partitionOf())
                    .anyMatch(wanted::contains)) {
                if (!Optional.ofNullable(now.get(part.table()))
                        .map(Partitions::placeOf)
                        .equals(Optional.of(placeOf(requireNonNull(then.get(part.table())))))) {
                    throw Problem.REFUSED.error(
                            part.table(),
                            "site " + site.name()
                                    + " does not have it with the same bounds and columns. Restore it as a table of its own, with --as");
                }
                parts.put(part.table(), part);
            }
        }
        notes.accept("of " + archived.name() + " only " + Units.some(wanted) + " is restored");
        Shape shape = present.orElseThrow();
        return new TableDump(
                shape,
                shape.storedTables().stream()
                        .map(leaf -> parts.getOrDefault(
                                leaf.name(),
                                new Part(
                                        leaf.name(),
                                        leaf.columns(),
                                        null,
                                        null,
                                        new Format.Untouched(),
                                        new PartChange.Unchanged(),
                                        List.of())))
                        .toList(),
                archived.oid());
    }

    private static List<?> placeOf(Relation leaf) {
        return Arrays.asList(
                leaf.structure().partitionOf(),
                leaf.structure().bound(),
                Lists.transform(leaf.columns(), column -> List.of(column.name(), column.type())));
    }

    private static TableDump alone(TableDump archived, TableName name) {
        Relation leaf = archived.shape().relations().stream()
                .filter(relation -> relation.name().equals(name))
                .findAny()
                .orElseThrow();
        if (!leaf.holdsRows()) {
            throw Problem.USAGE.error(name, "--as takes a whole table or one of its leaves");
        }
        Structure old = leaf.structure();
        return new TableDump(
                new Shape(
                        List.of(new Relation(
                                name,
                                leaf.kind(),
                                new Structure(
                                        old.unlogged(),
                                        null,
                                        old.accessMethod(),
                                        old.options(),
                                        old.tablespace(),
                                        old.distribution(),
                                        null,
                                        null,
                                        null,
                                        null),
                                leaf.columns(),
                                List.of(),
                                leaf.owner(),
                                leaf.customPrivileges(),
                                leaf.grants(),
                                leaf.features())),
                        List.of()),
                archived.parts().stream()
                        .filter(part -> part.table().equals(name))
                        .toList(),
                null);
    }
}
