package duet.config;

import static java.util.stream.Collectors.joining;

import duet.model.DuetException;
import duet.model.TableName;
import duet.model.Units;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Chooses tables by patterns such as {@code mart.*}, in which * stands for any text and ? for any character. */
public record TablePatterns(List<Glob> include, List<Glob> exclude) {
    static final TablePatterns ALL = new TablePatterns(List.of(), List.of());

    private static final Value<Glob> GLOB = new Value<>("a pattern such as mart.* or *.tmp_*", text -> {
        try {
            return Optional.of(glob(text));
        } catch (DuetException e) {
            return Optional.empty();
        }
    });

    /** One pattern. */
    public record Glob(String text, Pattern schema, Pattern name) {
        boolean matches(TableName table) {
            return schema.matcher(table.schema()).matches()
                    && name.matcher(table.name()).matches();
        }
    }

    static TablePatterns read(Section section) {
        List<Glob> include = new ArrayList<>(section.list("include", GLOB));
        if (!include.isEmpty()) {
            // Any table may refer to them.
            include.add(glob(TableName.LARGE_OBJECTS.toString()));
        }
        return new TablePatterns(include, section.list("exclude", GLOB));
    }

    /** A policy's, which has its patterns under {@code tables}. */
    static TablePatterns readRequired(Section section) {
        TablePatterns patterns = new TablePatterns(section.list("tables", GLOB), section.list("exclude", GLOB));
        if (patterns.include.isEmpty()) {
            throw section.error("tables", "expected a list of patterns, such as ['mart.*']");
        }
        return patterns;
    }

    public boolean matches(TableName table) {
        return (include.isEmpty() || include.stream().anyMatch(glob -> glob.matches(table)))
                && exclude.stream().noneMatch(glob -> glob.matches(table));
    }

    /** Names the including patterns that match none of these tables, if there are any. */
    public Optional<String> whyIdle(Collection<TableName> tables) {
        List<String> idle = include.stream()
                .filter(glob -> tables.stream().noneMatch(glob::matches))
                .map(Glob::text)
                .filter(text -> !text.equals(TableName.LARGE_OBJECTS.toString()))
                .toList();
        return idle.stream()
                .findFirst()
                .map(first -> "no table matches " + Units.some(idle) + Spelling.suggest(first, tables));
    }

    private static Glob glob(String text) {
        TableName words = TableName.parse(text);
        return new Glob(text, compile(words.schema()), compile(words.name()));
    }

    private static Pattern compile(String word) {
        return Pattern.compile(
                word.replaceAll("\\*+", "*")
                        .codePoints()
                        .mapToObj(c -> c == '*' ? ".*" : c == '?' ? "." : Pattern.quote(Character.toString(c)))
                        .collect(joining()),
                Pattern.DOTALL);
    }
}
