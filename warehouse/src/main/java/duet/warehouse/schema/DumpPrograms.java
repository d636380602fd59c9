package duet.warehouse.schema;

import java.util.List;
import java.util.Map;

/** Runs a site's own pg_dump and pg_dumpall. */
@FunctionalInterface
public interface DumpPrograms {
    /** What the programs need in their environment. By its application name Duet's pg_dump is told from anyone else's. */
    Map<String, String> ENVIRONMENT = Map.of("PGCLIENTENCODING", "UTF8", "PGAPPNAME", DumpWatch.APPLICATION_NAME);

    /** Adds the connection options and {@link #ENVIRONMENT}, bounds the run's time, and returns its standard output. */
    String run(String program, List<String> arguments);
}
