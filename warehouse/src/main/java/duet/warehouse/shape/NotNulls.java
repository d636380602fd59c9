package duet.warehouse.shape;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Utf8;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.shape.Column;
import duet.model.shape.Feature;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.warehouse.Session;
import duet.warehouse.dialect.Capability;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * NOT NULL on servers where it is a constraint. A shape records only how one departs from what CREATE TABLE would make, so
 * the same table has the same shape on every release.
 */
final class NotNulls {
    private static final String NO_INHERIT = "NO INHERIT";
    private static final String NOT_VALID = "NOT VALID";
    /** A child has it only from its parents, although it declares the column itself. */
    private static final String INHERITED = "INHERITED";
    /** A child would keep it if its parents lost it, although it has the column only from them. */
    private static final String LOCAL = "LOCAL";

    private static final String NAMED = "CONSTRAINT ";
    private static final int LONGEST_NAME = 63;
    private static final Set<Feature.Kind> CONSTRAINTS =
            EnumSet.of(Feature.Kind.CHECK, Feature.Kind.KEY, Feature.Kind.FOREIGN_KEY);

    private static final String QUERY = """
            select k.conrelid, k.conname, k.connoinherit, k.convalidated, k.conislocal, k.coninhcount, %s as comment,
                (select attname from pg_attribute where attrelid = k.conrelid and attnum = k.conkey[1])
            from pg_constraint k where k.conrelid = any (?::oid[]) and k.contype = 'n'
            """.formatted(Catalog.commentOn("pg_constraint", "k.oid", "0"));

    // No statement renames or validates one table's alone. The first update lets two trade names.
    private static final String SETTLE = """
            update pg_constraint set conname = 'duet_' || oid::text where conrelid = %1$s and contype = 'n';
            update pg_constraint set conname = wanted.name, convalidated = valid, conislocal = own or coninhcount = 0
            from (values %2$s) wanted (col, name, valid, own), pg_attribute
            where conrelid = %1$s and contype = 'n' and attrelid = conrelid and attnum = conkey[1] and attname = col::name;
            %3$s""";

    private NotNulls() {}

    /** Comes after the drafts' columns and other constraints. */
    static void read(Session session, Map<Long, Draft> drafts) {
        if (!session.has(Capability.NOT_NULL_CONSTRAINTS)) {
            return;
        }
        Map<Long, Map<String, String>> usual = new HashMap<>();
        session.forEach(
                QUERY,
                row -> {
                    Draft draft = requireNonNull(drafts.get(row.getLong("conrelid")));
                    add(draft, usual.computeIfAbsent(draft.oid, oid -> usualNames(draft.build(List.of()))), row);
                },
                Catalog.oids(drafts.keySet()));
    }

    private static void add(Draft draft, Map<String, String> usualNames, ResultSet row) throws SQLException {
        String column = row.getString("attname");
        String name = row.getString("conname");
        if (row.getBoolean("connoinherit")) {
            draft.columns.replaceAll(own -> own.name().equals(column) ? own.nullable() : own);
            draft.features.add(Feature.of(Feature.Kind.NOT_NULL, column, NO_INHERIT));
        }
        if (!name.equals(usualNames.get(column))) {
            draft.features.add(trait(column, NAMED + name));
        }
        if (!row.getBoolean("convalidated")) {
            draft.features.add(trait(column, NOT_VALID));
        }
        boolean local = row.getBoolean("conislocal");
        if (row.getInt("coninhcount") > 0 && local != isOwn(draft.isPartition(), draft.columns, column)) {
            draft.features.add(trait(column, local ? LOCAL : INHERITED));
        }
        draft.addFeatures(name, Arrays.asList("CONSTRAINT_COMMENT", row.getString("comment")), false, null);
    }

    /** It reads no row, and spares those of inheritance children, until {@link #settle} says whether it is valid. */
    static String addition(Relation relation, Feature notNull) {
        return "ALTER TABLE " + relation.name().sql() + " ADD NOT NULL " + Sql.identifier(notNull.name()) + " "
                + notNull.definition() + " " + NOT_VALID;
    }

    /** Makes a partitioned table's go from all of its partitions when it is dropped, as on earlier releases. */
    static String reclaim(Standby standby, Relation table, Feature notNull) {
        return !standby.has(Capability.NOT_NULL_CONSTRAINTS) || !table.isPartitioned()
                ? ""
                : standby.patch(
                                "update pg_constraint set conislocal = false from pg_attribute where contype = 'n' and coninhcount > 0"
                                        + " and conrelid in (select relid from pg_partition_tree("
                                        + Catalog.oidOf(table.name()) + "))"
                                        + " and attrelid = conrelid and attnum = conkey[1] and attname = "
                                        + Sql.literal(notNull.name()))
                        + ";";
    }

    /** Gives those that the relation has by now their wanted traits. */
    static String settle(Standby standby, Relation wanted) {
        if (!standby.has(Capability.NOT_NULL_CONSTRAINTS)) {
            return "";
        }
        Map<String, String> names = usualNames(wanted);
        wanted.features().stream()
                .filter(NotNulls::isName)
                .forEach(trait -> names.replace(trait.name(), trait.definition().substring(NAMED.length())));
        Set<Feature> traits = Set.copyOf(wanted.features());
        List<String> rows = new ArrayList<>();
        names.forEach((column, name) -> rows.add("(%s, %s, %s, %s)"
                .formatted(
                        Sql.literal(column),
                        Sql.literal(name),
                        !traits.contains(trait(column, NOT_VALID)),
                        isOwn(wanted.isPartition(), wanted.columns(), column)
                                ? !traits.contains(trait(column, INHERITED))
                                : traits.contains(trait(column, LOCAL)))));
        return rows.isEmpty()
                ? ""
                : standby.patch(SETTLE.formatted(
                        Catalog.oidOf(wanted.name()), String.join(", ", rows), CreateSql.touch(wanted.name())));
    }

    /** The columns that may hold NULL in spite of their constraint. */
    static List<String> unproven(Relation relation) {
        return relation.features().stream()
                .filter(feature -> feature.equals(trait(feature.name(), NOT_VALID)))
                .map(Feature::name)
                .toList();
    }

    /** The shape as this standby can have it. An earlier release has no use for names, and cannot do the rest. */
    static Shape fitted(Standby standby, Shape wanted) {
        if (standby.has(Capability.NOT_NULL_CONSTRAINTS)) {
            return wanted;
        }
        return new Shape(
                wanted.relations().stream()
                        .map(relation -> relation.withFeatures(relation.features().stream()
                                .filter(feature -> feature.kind() != Feature.Kind.NOT_NULL_TRAIT
                                        || isBeyondEarlierReleases(feature))
                                .toList()))
                        .toList(),
                wanted.sequenceValues());
    }

    static void requirePossible(Standby standby, Shape wanted) {
        if (!standby.has(Capability.NOT_NULL_CONSTRAINTS)) {
            wanted.relations().stream()
                    .flatMap(relation -> relation.features().stream())
                    .filter(NotNulls::isBeyondEarlierReleases)
                    .findFirst()
                    .ifPresent(feature -> {
                        throw Problem.REFUSED.error(
                                wanted.name(),
                                "the NOT NULL of column " + Sql.identifier(feature.name()) + " is "
                                        + feature.definition() + ", which needs PostgreSQL 18. Upgrade "
                                        + standby.session().label());
                    });
        }
    }

    /** Whether the table declares the column itself. Its NOT NULL is usually as local as that. */
    private static boolean isOwn(boolean partition, List<Column> columns, String name) {
        return !partition
                && columns.stream()
                        .noneMatch(column -> column.inherited() && column.name().equals(name));
    }

    private static boolean isBeyondEarlierReleases(Feature feature) {
        return feature.kind() == Feature.Kind.NOT_NULL || feature.equals(trait(feature.name(), NOT_VALID));
    }

    private static boolean isName(Feature feature) {
        return feature.kind() == Feature.Kind.NOT_NULL_TRAIT
                && feature.definition().startsWith(NAMED);
    }

    private static Feature trait(String column, String definition) {
        return new Feature(Feature.Kind.NOT_NULL_TRAIT, column, definition, definition.equals(INHERITED), null);
    }

    /** By column, the names that the server would choose if the table were alone in its schema. */
    private static Map<String, String> usualNames(Relation relation) {
        Set<String> taken = new HashSet<>();
        Set<String> uninherited = new HashSet<>();
        for (Feature feature : relation.features()) {
            if (CONSTRAINTS.contains(feature.kind())) {
                taken.add(feature.name());
            } else if (feature.kind() == Feature.Kind.NOT_NULL) {
                uninherited.add(feature.name());
            }
        }
        Map<String, String> names = new LinkedHashMap<>();
        for (Column column : relation.columns()) {
            boolean lacking = column.notNull() || uninherited.contains(column.name());
            for (int pass = 0; lacking; pass++) {
                String name = nameOf(relation.name().name(), column.name(), "_not_null" + (pass == 0 ? "" : pass));
                names.put(column.name(), name);
                lacking = !taken.add(name);
            }
        }
        return names;
    }

    /** The longer of the two is shortened first. */
    private static String nameOf(String table, String column, String suffix) {
        int room = LONGEST_NAME - suffix.length() - 1;
        int ofTable = Math.min(Utf8.encodedLength(table), Math.max((room + 1) / 2, room - Utf8.encodedLength(column)));
        return Sql.shortened(table, ofTable) + "_" + Sql.shortened(column, room - ofTable) + suffix;
    }
}
