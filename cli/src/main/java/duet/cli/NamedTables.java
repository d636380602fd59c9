package duet.cli;

import duet.config.Spelling;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import duet.warehouse.Located;
import duet.warehouse.Session;
import duet.warehouse.UserTables;
import java.util.List;
import java.util.Map;

/** Checks the tables that a command names against the primary. */
public final class NamedTables {
    private NamedTables() {}

    public static Map<TableName, Located> require(Session primary, List<TableName> names) {
        Map<TableName, Located> found = names.isEmpty() ? Map.of() : Located.find(primary, names);
        List<TableName> unknown =
                names.stream().filter(name -> !found.containsKey(name)).toList();
        if (!unknown.isEmpty()) {
            throw Problem.FAILED.error(primary.label() + " has no table " + Units.some(unknown)
                    + Spelling.suggest(unknown.get(0), UserTables.list(primary)));
        }
        return found;
    }
}
