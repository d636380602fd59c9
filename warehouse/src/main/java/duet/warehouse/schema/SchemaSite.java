package duet.warehouse.schema;

import duet.warehouse.Session;
import java.util.List;

/** One side of a schema sync. The session is a superuser's, and outside any transaction. */
public record SchemaSite(Session session, DumpPrograms programs) {
    List<DumpScript.Entry> dump(String program, List<String> arguments) {
        return Attempts.read(() -> DumpScript.split(DumpWatch.run(session, () -> programs.run(program, arguments))));
    }
}
