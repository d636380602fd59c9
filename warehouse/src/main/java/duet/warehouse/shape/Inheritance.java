package duet.warehouse.shape;

import static java.util.stream.Collectors.joining;

import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Column;
import duet.model.shape.Feature;
import duet.model.shape.Relation;
import duet.warehouse.dialect.Phrase;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Links between inheritance parents and children. Each is a shape of its own, and either may arrive first. */
final class Inheritance {
    private Inheritance() {}

    static boolean agrees(Relation local, Relation wanted) {
        return local.parents().equals(wanted.parents())
                && (wanted.parents().isEmpty()
                        || (inheritedColumns(local).equals(inheritedColumns(wanted))
                                && inheritedConstraints(local).equals(inheritedConstraints(wanted))));
    }

    static List<String> unlink(Relation child) {
        return child.parents().stream()
                .map(parent -> alter(child, "NO INHERIT", parent))
                .toList();
    }

    static void link(Standby standby, Relation local, Relation wanted, Report report) {
        List<String> statements = new ArrayList<>();
        if (!local.parents().equals(wanted.parents())) {
            unlink(local).forEach(standby.session()::execute);
            wanted.parents().forEach(parent -> {
                statements.addAll(uninheritedChecks(standby, parent));
                statements.add(alter(wanted, "INHERIT", parent));
            });
        }
        // INHERIT leaves every column and check declared by the child too, so the parent could never drop them.
        String child = Catalog.oidOf(wanted.name());
        statements.add(standby.patch("update pg_attribute set attislocal = attinhcount = 0 or attname <> all ("
                + names(inheritedColumns(wanted)) + ") where attrelid = " + child
                + " and attnum > 0 and not attisdropped;"
                + " update pg_constraint set conislocal = coninhcount = 0 or conname <> all ("
                + names(inheritedChecks(wanted)) + ") where conrelid = " + child + " and contype = 'c'"));
        statements.add(NotNulls.settle(standby, wanted));
        standby.attempt(String.join(";\n", statements))
                .or(() -> stillDiffers(standby, wanted))
                .ifPresent(reason -> report.skipped(wanted.name(), "what it inherits", wanted.parents(), reason));
    }

    /** If a Greenplum 6 table was created with such a check, its segments would demand it of a child. */
    private static List<String> uninheritedChecks(Standby standby, TableName parent) {
        return standby.session()
                .list(
                        standby.session().sql(Phrase.UNINHERITED_CHECKS),
                        row -> standby.patchSegments(
                                "update pg_constraint set connoinherit = true where oid = " + row.getLong(1)),
                        parent.sql());
    }

    private static Optional<DuetException> stillDiffers(Standby standby, Relation wanted) {
        return ShapeReader.read(standby.session(), List.of(wanted.name())).stream()
                .filter(shape -> !agrees(shape.root(), wanted))
                .findAny()
                .map(shape -> Problem.FAILED.error("the standby has it and its parents at different stages"));
    }

    private static String alter(Relation child, String verb, TableName parent) {
        return "ALTER TABLE " + child.name().sql() + " " + verb + " " + parent.sql();
    }

    private static List<String> inheritedColumns(Relation relation) {
        return relation.columns().stream()
                .filter(Column::inherited)
                .map(Column::name)
                .toList();
    }

    private static List<String> inheritedConstraints(Relation relation) {
        return relation.features().stream()
                .filter(Feature::inherited)
                .map(Feature::name)
                .toList();
    }

    private static List<String> inheritedChecks(Relation relation) {
        return relation.features().stream()
                .filter(feature -> feature.inherited() && feature.kind() == Feature.Kind.CHECK)
                .map(Feature::name)
                .toList();
    }

    private static String names(List<String> names) {
        return names.stream().map(Sql::literal).collect(joining(", ", "array[", "]::name[]"));
    }
}
