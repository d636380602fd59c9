package duet.warehouse.schema;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import duet.model.Sql;
import duet.warehouse.code.Standstill;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How pg_dump creates one object.
 *
 * @param object its kind and name, the same on both sites
 * @param type pg_dump's word for its kind
 * @param name its bare name, without schema or arguments
 * @param sqlName its kind and name as ALTER and DROP want them, if it can be dropped
 * @param statements those that define it
 * @param ownership those that follow in the same transaction, so that it never runs with Duet's rights or for everyone
 */
record Definition(
        String object,
        String type,
        String name,
        @Nullable String sqlName,
        List<String> statements,
        List<String> ownership) {
    /** These are facts, or belong to tables. */
    private static final Set<String> CARRIED_OTHERWISE =
            Set.of("", "ACL", "CHECK CONSTRAINT", "CONSTRAINT", "COMMENT", "DEFAULT ACL", "SCHEMA", "STATISTICS");

    /** In an order in which they can be created. */
    static Map<String, Definition> readAll(SchemaSite site) {
        // With every relation excluded, pg_dump locks none.
        List<String> arguments = List.of(
                "--schema-only",
                "--exclude-table=*.*",
                "--exclude-schema=duet",
                "--exclude-schema=duet_dropped_[0-9]*");
        List<DumpScript.Entry> entries = site.dump("pg_dump", arguments);
        Set<String> privileges = entries.stream()
                .filter(entry -> entry.type().equals("ACL"))
                .flatMap(entry -> entry.statements().stream())
                .collect(toSet());
        Amendments amendments = new Amendments(site.session());
        Map<String, Definition> definitions = new LinkedHashMap<>();
        Amendments.inTheCatalog(site.session()).forEach(function -> definitions.put(function.object(), function));
        entries.stream()
                .filter(entry -> !CARRIED_OTHERWISE.contains(entry.type())
                        && !entry.type().startsWith("PUBLICATION")
                        && !entry.tag().startsWith(Standstill.TRIGGER)
                        && !entry.statements().isEmpty())
                .map(entry -> of(entry, privileges))
                .map(amendments::apply)
                .forEach(definition -> definitions.put(definition.object(), definition));
        CloudberryObjects.read(site.session()).forEach(object -> definitions.put(object.object(), object));
        return definitions;
    }

    private static Definition of(DumpScript.Entry entry, Set<String> privileges) {
        List<String> statements = new ArrayList<>();
        List<String> ownership = new ArrayList<>();
        String sqlName =
                entry.type().equals("EXTENSION") ? "EXTENSION " + Sql.identifier(entry.tag()) : nameOfOwnerless(entry);
        for (String statement : entry.statements()) {
            List<String> words = statement.startsWith("ALTER ") ? SqlTokens.words(statement) : List.of();
            if (words.size() > 3 && words.get(words.size() - 3).equals("OWNER")) {
                sqlName = String.join(" ", words.subList(1, words.size() - 3));
                ownership.add(statement);
            } else {
                statements.add(statement);
            }
        }
        String closing = "REVOKE ALL ON " + sqlName + " FROM PUBLIC";
        if (privileges.contains(closing)) {
            ownership.add(closing);
        }
        return new Definition(
                label(entry, sqlName), entry.type(), entry.tag().split("\\(", 2)[0], sqlName, statements, ownership);
    }

    private static String label(DumpScript.Entry entry, @Nullable String sqlName) {
        String name = (entry.schema().equals("-") ? "" : entry.schema() + ".") + entry.tag();
        if (entry.type().startsWith("OPERATOR") && sqlName != null) {
            // An operator's tag lacks the types that tell it from its namesakes.
            name = sqlName;
        }
        String prefix = entry.type() + " ";
        // A domain can take the place of another type of its name.
        String kind = entry.type().equals("DOMAIN") ? "type " : Ascii.toLowerCase(prefix);
        return kind + (name.startsWith(prefix) ? name.substring(prefix.length()) : name);
    }

    private static @Nullable String nameOfOwnerless(DumpScript.Entry entry) {
        int length = switch (entry.type()) {
            case "CAST" -> 2;

            case "ACCESS METHOD" -> 3;
            case "TEXT SEARCH PARSER", "TEXT SEARCH TEMPLATE" -> 4;
            case "USER MAPPING" -> 6;
            default -> 0;
        };
        return length == 0
                ? null
                : String.join(" ", SqlTokens.words(entry.statements().get(0)).subList(1, length + 1));
    }

    Definition withFirst(String statement) {
        return new Definition(
                object,
                type,
                name,
                sqlName,
                Stream.concat(Stream.of(statement), statements.stream().skip(1)).toList(),
                ownership);
    }

    List<String> words() {
        return SqlTokens.words(statements.get(0));
    }

    /** The definition without the parts that are carried as facts. */
    List<String> essence() {
        return switch (type) {
            case "EXTENSION" -> List.of();
            case "DOMAIN" ->
                words().stream()
                        .takeWhile(word -> !word.matches("NOT|DEFAULT|CONSTRAINT"))
                        .toList();
            case "SERVER", "FOREIGN DATA WRAPPER" -> without("OPTIONS", without("VERSION", words()));
            // The server prints a join without a condition in one way, and what it has read back in another.
            default -> Lists.transform(statements, statement -> statement.replace(" ON TRUE", " ON (true)"));
        };
    }

    private static List<String> without(String keyword, List<String> words) {
        List<String> rest = new ArrayList<>(words);
        int at = rest.indexOf(keyword);
        if (at >= 0) {
            rest.subList(at, at + 2).clear();
        }
        return rest;
    }

    /** The statements may hold passwords. */
    @Override
    public String toString() {
        return object;
    }
}
