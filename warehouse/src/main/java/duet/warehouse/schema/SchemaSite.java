package duet.warehouse.schema;

import duet.warehouse.Session;
import java.util.List;

/**
 * One side of a schema sync. The session is a superuser's, and outside any transaction.
 *
 * @param isHome false if another database's sync carries the cluster's roles
 */
public record SchemaSite(Session session, DumpPrograms programs, boolean isHome) {
    public SchemaSite(Session session, DumpPrograms programs) {
        this(session, programs, true);
    }

    List<DumpScript.Entry> dump(String program, List<String> arguments) {
        return Attempts.read(() -> DumpScript.split(DumpWatch.run(session, () -> programs.run(program, arguments))));
    }
}
