package duet.warehouse.schema;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterators;
import duet.warehouse.dialect.Capability;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the facts of roles, resource queues and resource groups from pg_dumpall. */
final class Globals {
    private static final Map<String, String> QUEUE_DEFAULTS =
            Map.of("ACTIVE", "ACTIVE THRESHOLD -1", "COST", "COST THRESHOLD -1", "IGNORE", "IGNORE THRESHOLD 0");

    private final List<Fact> facts = new ArrayList<>();

    private Globals() {}

    static List<Fact> read(SchemaSite site) {
        List<String> arguments = new ArrayList<>(List.of("--globals-only", "--no-tablespaces"));
        if (site.session().has(Capability.RESOURCE_QUEUES)) {
            arguments.addAll(List.of("--resource-queues", "--resource-groups"));
        }
        Globals globals = new Globals();
        site.dump("pg_dumpall", arguments).stream()
                .flatMap(entry -> entry.statements().stream())
                .forEach(statement -> globals.take(statement, SqlTokens.words(statement)));
        return globals.facts;
    }

    private void take(String statement, List<String> words) {
        if (statement.startsWith("CREATE ROLE ")) {
            facts.add(new Fact("", "role " + words.get(2), "", statement, null));
        } else if (statement.startsWith("ALTER ROLE ") && words.get(3).equals("WITH")) {
            role("role " + words.get(2), words.listIterator(4));
        } else if (statement.startsWith("ALTER ROLE ") && words.get(3).equals("DENY")) {
            clause(
                    "role " + words.get(2),
                    "login denied " + join(words, 4),
                    join(words, 3),
                    "DROP DENY FOR " + String.join(" ", words.subList(5, 9)));
        } else if (words.size() > 4 && words.get(1).equals("RESOURCE")) {
            resource(statement, words);
        } else if (words.contains("PARAMETER") && words.get(0).equals("GRANT")) {
            parameterPrivilege(statement, words);
        }
    }

    private void role(String role, Iterator<String> words) {
        List<String> flags = new ArrayList<>();
        while (words.hasNext()) {
            String word = words.next();
            switch (word) {
                case "PASSWORD" -> clause(role, "password", "PASSWORD " + words.next(), "PASSWORD NULL");
                case "CONNECTION" ->
                    clause(
                            role,
                            "connection limit",
                            word + " " + words.next() + " " + words.next(),
                            "CONNECTION LIMIT -1");
                // Printed in the site's own time zone, so the catalog is asked instead.
                case "VALID" -> Iterators.advance(words, 2);
                case "RESOURCE" -> {
                    String kind = "resource " + Ascii.toLowerCase(words.next());
                    clause(role, kind, kind + " " + words.next(), null);
                }
                case "CREATEEXTTABLE" -> {
                    String which = words.next();
                    clause(role, "external tables " + which, word + " " + which, "NO" + word + " " + which);
                }
                default -> flags.add(word);
            }
        }
        clause(role, "attributes", String.join(" ", flags), null);
    }

    private void clause(String role, String aspect, String set, @Nullable String unset) {
        String alter = "ALTER " + role + " ";
        facts.add(new Fact(role, role, aspect, alter + set, unset == null ? null : alter + unset));
    }

    /** A built-in queue or group comes as ALTER statements, of which the last for each limit counts. */
    private void resource(String statement, List<String> words) {
        String object = "resource " + Ascii.toLowerCase(words.get(2)) + " "
                + words.get(3).replaceAll("^\"(admin|default|system)_group\"$", "$1_group");
        if (words.get(0).equals("CREATE")) {
            facts.add(new Fact("", object, "", statement, null));
        }
        if (words.get(2).equals("QUEUE")) {
            String lifted = QUEUE_DEFAULTS.keySet().stream()
                    .sorted()
                    .filter(limit -> !words.contains(limit))
                    .map(limit -> QUEUE_DEFAULTS.get(limit) + " ")
                    .collect(joining());
            facts.add(new Fact("", object, "limits", "ALTER " + object + " " + lifted + join(words, 4), null));
        } else if (words.get(4).equals("SET")) {
            groupLimit(object, words.get(5), join(words, 6));
        } else {
            for (String limit : SqlTokens.items(words.get(5))) {
                String[] nameAndValue = limit.split("=", 2);
                groupLimit(object, nameAndValue[0], nameAndValue[1]);
            }
        }
    }

    private void groupLimit(String group, String name, String value) {
        facts.add(new Fact("", group, name, "ALTER " + group + " SET " + name + " " + value, null));
    }

    private void parameterPrivilege(String statement, List<String> words) {
        String object = "parameter " + words.get(4);
        String revoke = "REVOKE " + words.get(1) + " ON " + object + " FROM " + words.get(6) + " CASCADE";
        facts.add(new Fact("", object, Ascii.toLowerCase(words.get(1)) + " for " + words.get(6), statement, revoke));
    }

    private static String join(List<String> words, int from) {
        return String.join(" ", words.subList(from, words.size()));
    }
}
