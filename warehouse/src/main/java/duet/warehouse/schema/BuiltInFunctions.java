package duet.warehouse.schema;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import duet.warehouse.Session;
import duet.warehouse.dialect.Capability;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Releases differ in the functions that they come with, and in which of those they keep from the public. */
final class BuiltInFunctions {
    private static final String PREFIX = "function pg_catalog.";

    private static final String QUERY = """
            select 'function ' || (pg_identify_object(p.tableoid, p.oid, 0)).identity, coalesce(proacl = initprivs, false)
            from pg_proc p left join pg_init_privs on (classoid, objoid) = (p.tableoid, p.oid) where p.oid < 16384""";

    private final Session standby;
    /** Each of the standby's, with whether it is restricted just as the server came. */
    private final Supplier<Map<String, Boolean>> present = Suppliers.memoize(this::read);
    /** A built-in function is among them only if it has an access list. */
    private final Supplier<Set<String>> ofPrimary;

    BuiltInFunctions(SchemaSource primary, Session standby) {
        this.standby = standby;
        this.ofPrimary = Suppliers.memoize(primary::subjects);
    }

    /** Whether it is about one that the standby lacks, or that only the standby's release restricts. */
    boolean isOfOneRelease(Fact fact) {
        if (!isBuiltIn(fact)) {
            return false;
        }
        Boolean restricted = present.get().get(fact.object());
        return restricted == null || (restricted && !ofPrimary.get().contains(fact.object()));
    }

    /** What is said of a function whose arguments have changed is said of its namesake, or if it is a revoke, of all of them. */
    List<Fact> fitted(List<Fact> facts) {
        return facts.stream()
                .flatMap(fact -> isBuiltIn(fact) && !present.get().containsKey(fact.object())
                        ? ofNamesakes(fact)
                        : Stream.of(fact))
                .toList();
    }

    private Stream<Fact> ofNamesakes(Fact fact) {
        String name = fact.object().substring(0, fact.object().indexOf('(') + 1);
        List<String> namesakes = present.get().keySet().stream()
                .filter(function -> function.startsWith(name))
                .sorted()
                .toList();
        return namesakes.size() > 1 && !fact.aspect().startsWith("no ")
                ? Stream.empty()
                : namesakes.stream()
                        .map(namesake -> new Fact(
                                "",
                                namesake,
                                fact.aspect(),
                                fact.set().replace(fact.object(), namesake),
                                requireNonNull(fact.unset()).replace(fact.object(), namesake)));
    }

    /** Users can put functions into that schema too, and those have a subject. */
    private boolean isBuiltIn(Fact fact) {
        return fact.subject().isEmpty()
                && fact.object().startsWith(PREFIX)
                && standby.has(Capability.INITIAL_PRIVILEGES);
    }

    private Map<String, Boolean> read() {
        Map<String, Boolean> functions = new HashMap<>();
        standby.forEach(QUERY, row -> functions.put(row.getString(1), row.getBoolean(2)));
        return functions;
    }
}
