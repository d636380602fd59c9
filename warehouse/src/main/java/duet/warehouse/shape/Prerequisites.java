package duet.warehouse.shape;

import static java.util.Objects.requireNonNull;

import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.warehouse.Session;
import duet.warehouse.SqlErrors;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** What must be on the standby before relations can be created. */
final class Prerequisites {
    private Prerequisites() {}

    /** Owners and grants come after the rows, so find out now whether that would fail. */
    static void checkRoles(Session session, List<Shape> shapes) {
        Map<String, TableName> neededBy = neededBy(shapes, Privileges::roles);
        List<String> roles = missing(session, "pg_roles where rolname", neededBy.keySet());
        if (!roles.isEmpty()) {
            throw Problem.MISSING_PREREQUISITE.error(
                    requireNonNull(neededBy.get(roles.get(0))),
                    session.label() + " has no role " + Sql.identifier(roles.get(0)));
        }
    }

    /** Their owners and grants come with the next schema sync. */
    static void createSchemas(Standby standby, List<Shape> shapes) {
        Map<String, TableName> neededBy =
                neededBy(shapes, relation -> Stream.of(relation.name().schema()));
        for (String schema : missing(standby.session(), "pg_namespace where nspname", neededBy.keySet())) {
            try {
                standby.session().execute("CREATE SCHEMA " + Sql.identifier(schema));
            } catch (DuetException e) {
                boolean lostRace = Set.of("23505", "42P06").contains(SqlErrors.stateOf(e));
                throw lostRace
                        ? Problem.BUSY.error("another load has just created schema " + Sql.identifier(schema))
                        : e;
            }
        }
    }

    private static Map<String, TableName> neededBy(List<Shape> shapes, Function<Relation, Stream<String>> needs) {
        Map<String, TableName> neededBy = new TreeMap<>();
        for (Shape shape : shapes) {
            shape.relations().stream().flatMap(needs).forEach(name -> neededBy.putIfAbsent(name, shape.name()));
        }
        return neededBy;
    }

    private static List<String> missing(Session session, String catalogAndColumn, Set<String> names) {
        return session.list(
                "select n from unnest(?::text[]) n where (select true from " + catalogAndColumn + " = n::name) is null",
                row -> row.getString(1),
                names);
    }
}
