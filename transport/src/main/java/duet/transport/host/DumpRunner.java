package duet.transport.host;

import com.google.common.collect.Maps;
import duet.model.Problem;
import duet.model.Programs;
import duet.model.Secret;
import duet.transport.rpc.Call;
import duet.transport.rpc.Handlers;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs the site's own pg_dump and pg_dumpall, and no other program. */
public final class DumpRunner {
    private static final Set<String> PROGRAMS = Set.of("pg_dump", "pg_dumpall");

    private DumpRunner() {}

    /** The password travels in the environment, where other users cannot see it. */
    public record RunDump(String program, List<String> arguments, Map<String, Secret> variables, String charset)
            implements Call<Output> {
        @Override
        public Class<Output> replyType() {
            return Output.class;
        }
    }

    /** What the program printed. */
    public record Output(String text) {}

    public static void serve(Handlers handlers, String bin) {
        handlers.answer(RunDump.class, call -> {
            if (!PROGRAMS.contains(call.program())
                    || call.arguments().stream().anyMatch(word -> word.matches("(?s)(-[a-zA-Z]*f|--f).*"))) {
                throw Problem.REFUSED.error("an agent runs only pg_dump and pg_dumpall, and only to their output");
            }
            Map<String, String> variables = new HashMap<>(Map.of("PGCONNECT_TIMEOUT", "10"));
            Maps.filterKeys(call.variables(), name -> name.startsWith("PG"))
                    .forEach((name, value) -> variables.put(name, value.value()));
            if (!bin.isEmpty()) {
                // Greenplum's programs find their libraries only through its environment script.
                variables.put("LD_LIBRARY_PATH", bin + "/../lib");
            }
            return new Output(
                    Programs.outputOf(Path.of(bin).resolve(call.program()).toString(), call.arguments(), variables)
                            .toString(call.charset()));
        });
    }
}
