package duet.config;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.collect.Sets;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Secret;
import duet.model.TextFiles;
import duet.model.Units;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** One mapping of the file. It remembers the keys that were asked for, so that it can refuse all others. */
final class Section {
    private static final int MOST_FILE_BYTES = 1 << 20;

    private final Path file;
    private final Consumer<DuetException> onMissing;
    private final String path;
    private final int line;
    private final Map<String, NodeTuple> entries = new LinkedHashMap<>();
    private final Set<String> asked = new TreeSet<>();

    private Section(Path file, Consumer<DuetException> onMissing, String path, int line, @Nullable Node node) {
        this.file = file;
        this.onMissing = onMissing;
        this.path = path;
        this.line = line;
        if (node instanceof MappingNode mapping) {
            for (NodeTuple entry : mapping.getValue()) {
                String key = keyOf(entry);
                if (entries.put(Ascii.toLowerCase(key), entry) != null) {
                    throw error(entry.getKeyNode(), key, "this key appears twice");
                }
            }
        } else if (!isAbsent(node)) {
            throw error(node, "", "expected keys with values");
        }
    }

    /** If {@code onMissing} does not throw, a missing secret is empty and a missing file is named all the same. */
    static <T> T read(Path file, Consumer<DuetException> onMissing, @Nullable Node root, Function<Section, T> reader) {
        return new Section(file, onMissing, "", 1, root).whole(reader);
    }

    <T> T section(String key, Function<Section, T> reader) {
        Node node = take(key);
        return new Section(file, onMissing, pathOf(key), node == null ? line : lineOf(node), node).whole(reader);
    }

    <T> Optional<T> optionalSection(String key, Function<Section, T> reader) {
        return isAbsent(take(key)) ? Optional.empty() : Optional.of(section(key, reader));
    }

    /** The keys of a mapping in which users choose them. */
    List<String> names(Value<String> rule) {
        return entries.values().stream()
                .map(entry -> parse(entry.getKeyNode(), keyOf(entry), rule))
                .toList();
    }

    <T> List<T> sections(String key, Function<Section, T> reader) {
        List<Node> items = items(key);
        return IntStream.range(0, items.size())
                .mapToObj(i -> new Section(
                                file, onMissing, pathOf(key) + "[" + i + "]", lineOf(items.get(i)), items.get(i))
                        .whole(reader))
                .toList();
    }

    <T> List<T> list(String key, Value<T> type) {
        return items(key).stream().map(item -> parse(item, key, type)).toList();
    }

    /** A list, which may also be written as its one value. */
    <T> List<T> oneOrMore(String key, Value<T> type) {
        return take(key) instanceof SequenceNode
                ? list(key, type)
                : optional(key, type).stream().toList();
    }

    <T> Optional<T> optional(String key, Value<T> type) {
        Node node = take(key);
        return node == null || isAbsent(node) ? Optional.empty() : Optional.of(parse(node, key, type));
    }

    <T> T get(String key, Value<T> type, T otherwise) {
        return optional(key, type).orElse(otherwise);
    }

    <T> T require(String key, Value<T> type) {
        return optional(key, type).orElseThrow(() -> error(key, "this key is missing; expected " + type.expected()));
    }

    /** A file that must exist. A relative path starts at the configuration's folder. */
    Optional<Path> file(String key) {
        return optional(key, Value.TEXT).map(name -> {
            Path found = file.toAbsolutePath()
                    .resolveSibling(
                            name.replaceFirst("^~(?=/)", Matcher.quoteReplacement(System.getProperty("user.home"))));
            if (!Files.isReadable(found) || Files.isDirectory(found)) {
                onMissing.accept(
                        error(key, "expected a readable file, but " + found + " is missing or closed to this user"));
            }
            return found;
        });
    }

    /** The content of a small {@linkplain #file file}. */
    Optional<byte[]> bytes(String key) {
        return file(key).map(found -> {
            try (InputStream in =
                    Files.isReadable(found) ? Files.newInputStream(found) : InputStream.nullInputStream()) {
                byte[] content = in.readNBytes(MOST_FILE_BYTES + 1);
                if (content.length > MOST_FILE_BYTES) {
                    throw error(key, "expected at most " + Units.bytes(MOST_FILE_BYTES) + " in " + found);
                }
                return content;
            } catch (IOException e) {
                throw error(key, "cannot read " + found + ": " + e.getMessage());
            }
        });
    }

    /** A secret is never in the configuration itself, only the name of its file or variable. */
    Optional<Secret> secret(String name) {
        Optional<Path> source = file(name + "_file");
        Optional<String> variable = optional(name + "_env", Value.TEXT);
        if (source.isPresent() && variable.isPresent()) {
            throw error(name + "_env", "expected this key or " + name + "_file, not both");
        }
        if (variable.isPresent()) {
            String value = System.getenv(variable.get());
            if (value == null) {
                onMissing.accept(error(name + "_env", "expected the name of an environment variable that is set"));
            }
            return Optional.of(new Secret(Strings.nullToEmpty(value)));
        }
        return source.map(found -> {
            try {
                return new Secret(Files.isReadable(found) ? CharMatcher.is('\n').trimFrom(TextFiles.read(found)) : "");
            } catch (IOException e) {
                throw error(name + "_file", "expected UTF-8 text in " + found);
            }
        });
    }

    DuetException error(String key, String message) {
        NodeTuple entry = entries.get(Ascii.toLowerCase(key));
        return error(entry == null ? null : entry.getKeyNode(), key, message + (entry == null ? misspelling(key) : ""));
    }

    private String misspelling(String missing) {
        return Spelling.nearest(missing, Sets.difference(entries.keySet(), asked))
                .map(key -> ". Is the key '" + key + "' a misspelling of it?")
                .orElse("");
    }

    private <T> T whole(Function<Section, T> reader) {
        T value = reader.apply(this);
        for (String key : Sets.difference(entries.keySet(), asked)) {
            throw error(key, "unknown key; expected one of " + String.join(", ", asked) + Spelling.suggest(key, asked));
        }
        return value;
    }

    private List<Node> items(String key) {
        Node node = take(key);
        if (node instanceof SequenceNode sequence) {
            return sequence.getValue();
        }
        if (!isAbsent(node)) {
            throw error(node, key, "expected a list");
        }
        return List.of();
    }

    private <T> T parse(Node node, String key, Value<T> type) {
        if (!(node instanceof ScalarNode scalar)) {
            throw error(node, key, "expected " + type.expected());
        }
        return type.parser()
                .apply(scalar.getValue().strip())
                .orElseThrow(() -> error(
                        node,
                        key,
                        "expected " + type.expected() + ", found '" + Ascii.truncate(scalar.getValue(), 60, "...")
                                + "'"));
    }

    private @Nullable Node take(String key) {
        asked.add(Ascii.toLowerCase(key));
        NodeTuple entry = entries.get(Ascii.toLowerCase(key));
        return entry == null ? null : entry.getValueNode();
    }

    private String keyOf(NodeTuple entry) {
        return parse(entry.getKeyNode(), "", Value.TEXT);
    }

    private DuetException error(@Nullable Node node, String key, String message) {
        String where = pathOf(key);
        return Problem.USAGE.error(file + ", line " + (node == null ? line : lineOf(node)) + ": "
                + (where.isEmpty() ? "" : where + ": ") + message);
    }

    private String pathOf(String key) {
        return path.isEmpty() || key.isEmpty() ? path + key : path + "." + key;
    }

    private static int lineOf(Node node) {
        return node.getStartMark().getLine() + 1;
    }

    private static boolean isAbsent(@Nullable Node node) {
        return node == null || node.getTag().equals(Tag.NULL);
    }
}
