package duet.warehouse.schema;

import com.google.common.collect.Iterables;
import com.google.common.collect.MapDifference;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the ALTER TYPE statements that turn one enum or composite type into another, so that tables can keep it. */
final class TypeAlterations {
    private TypeAlterations() {}

    /** Empty if there is no way to do it in place. */
    static List<String> between(Definition present, Definition wanted) {
        List<String> from = present.words();
        List<String> to = wanted.words();
        int last = to.size() - 1;
        if (!wanted.type().equals("TYPE")
                || from.size() != to.size()
                || !from.subList(0, last).equals(to.subList(0, last))) {
            return List.of();
        }
        List<String> clauses = switch (to.get(last - 1)) {
            case "ENUM" -> labels(SqlTokens.items(from.get(last)), SqlTokens.items(to.get(last)));
            case "AS" -> attributes(typesByName(from.get(last)), typesByName(to.get(last)));
            default -> List.of();
        };
        return clauses.stream()
                .map(clause -> "ALTER " + wanted.sqlName() + " " + clause)
                .toList();
    }

    private static List<String> labels(List<String> from, List<String> to) {
        Set<String> kept = Set.copyOf(from);
        if (!to.stream().filter(kept::contains).toList().equals(from)) {
            return List.of();
        }
        List<String> clauses = new ArrayList<>();
        for (int i = 0; i < to.size(); i++) {
            if (!kept.contains(to.get(i))) {
                String place = i > 0 ? " AFTER " + to.get(i - 1) : from.isEmpty() ? "" : " BEFORE " + from.get(0);
                clauses.add("ADD VALUE IF NOT EXISTS " + to.get(i) + place);
            }
        }
        return clauses;
    }

    private static List<String> attributes(Map<String, String> from, Map<String, String> to) {
        MapDifference<String, String> difference = Maps.difference(from, to);
        Map<String, String> dropped = difference.entriesOnlyOnLeft();
        Map<String, String> added = difference.entriesOnlyOnRight();
        List<String> oldNames = List.copyOf(from.keySet());
        List<String> newNames = List.copyOf(to.keySet());
        if (!Collections.disjoint(dropped.values(), added.values())) {
            // This may be a rename, and dropping the attribute would take its values out of the tables.
            return Iterables.elementsEqual(from.values(), to.values()) ? renames(oldNames, newNames) : List.of();
        }
        if (!Iterables.elementsEqual(
                Iterables.concat(difference.entriesInCommon().keySet(), added.keySet()), newNames)) {
            return List.of();
        }
        return Stream.concat(
                        dropped.keySet().stream().map(name -> "DROP ATTRIBUTE " + name),
                        added.keySet().stream().map(name -> "ADD ATTRIBUTE " + name + " " + added.get(name)))
                .toList();
    }

    private static List<String> renames(List<String> from, List<String> to) {
        return IntStream.range(0, from.size())
                .filter(i -> !from.get(i).equals(to.get(i)))
                .mapToObj(i -> "RENAME ATTRIBUTE " + from.get(i) + " TO " + to.get(i))
                .toList();
    }

    private static Map<String, String> typesByName(String list) {
        Map<String, String> types = new LinkedHashMap<>();
        for (String attribute : SqlTokens.items(list)) {
            String name = SqlTokens.words(attribute).get(0);
            types.put(name, attribute.substring(name.length()).strip());
        }
        return types;
    }
}
