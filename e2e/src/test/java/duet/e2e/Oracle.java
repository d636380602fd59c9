package duet.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.MultimapBuilder;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.io.Resources;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Judges copies with the servers' own tools, zstd and SQL. It uses none of Duet's code. */
final class Oracle {
    private static final String PINNED =
            "set extra_float_digits = 3; set datestyle = 'ISO, YMD'; set intervalstyle = postgres;"
                    + " set timezone = 'UTC'; set bytea_output = hex; set statement_timeout = 0; set search_path = pg_catalog";

    private Oracle() {}

    /** No schemas means the whole database. */
    static void assertSame(Endpoint one, Endpoint other, String... schemas) {
        assertThat(definitions(other, schemas)).isEqualTo(definitions(one, schemas));
        assertThat(catalog(other, schemas).values())
                .containsExactlyElementsOf(catalog(one, schemas).values());
        assertThat(contents(other, schemas)).isEqualTo(contents(one, schemas));
    }

    static String definitions(Endpoint site, String... schemas) {
        List<String> command =
                new ArrayList<>(List.of(site.bin().resolve("pg_dump").toString(), "-s", "-E", "UTF8", "-N", "duet"));
        Arrays.stream(schemas).forEach(schema -> command.addAll(List.of("-n", schema)));
        command.add(site.url());
        ProcessBuilder dump = new ProcessBuilder(command);
        dump.environment().putAll(site.environment());
        // Older releases print namesakes in the order of their OIDs.
        return Splitter.on("\n-- Name: ")
                .splitToStream(Cli.run(dump).ok())
                .sorted()
                .flatMap(entry -> entry.lines().skip(1))
                .filter(line -> !line.isBlank() && !line.matches("--.*|\\\\(un)?restrict.*"))
                .collect(joining("\n"));
    }

    /** What pg_dump does not show: each leaf's own catalog rows, and what expressions resolve to. By root. */
    static ListMultimap<String, String> catalog(Endpoint site, String... schemas) {
        boolean greenplum = site.engine() == Engine.GREENPLUM;
        String query = Unchecked.get(
                        () -> Resources.toString(Resources.getResource(Oracle.class, "catalog.sql"), UTF_8))
                .replaceAll("(?s)\\[\\[(.*?)]]", greenplum ? "$1" : "")
                .replaceAll("(?s)\\{\\{(.*?)}}", greenplum ? "" : "$1");
        ListMultimap<String, String> lines =
                MultimapBuilder.treeKeys().arrayListValues().build();
        try (Db db = new Db(site).run(PINNED + (greenplum ? "; set optimizer = off" : "; set jit = off"))) {
            db.cells(query).stream()
                    .filter(row -> schemas.length == 0 || List.of(schemas).contains(row.get(0)))
                    .forEach(row -> lines.put(row.get(1), row.get(2)));
        }
        return lines;
    }

    /** The same, without what only later releases have to say of every table. */
    static ListMultimap<String, String> catalogOfAnyRelease(Endpoint site) {
        ListMultimap<String, String> lines =
                MultimapBuilder.treeKeys().arrayListValues().build();
        catalog(site).forEach((root, line) -> {
            if (!line.matches("(?s).*: constraint .* t NOT NULL .* parents \\d+")) {
                lines.put(root, line.replace("arwdDxtm/", "arwdDxt/").replace("\"json\"", "json"));
            }
        });
        return lines;
    }

    /** The row count and a hash of the rows of every table that holds any. */
    static Map<String, String> contents(Endpoint site, String... schemas) {
        try (Db db = new Db(site).run(PINNED)) {
            Map<String, String> contents = new TreeMap<>();
            List<String> tables = tables(db, site, schemas);
            // Planning a query evaluates the table's index expressions, whose functions may need a search path.
            db.run(
                    "select set_config('search_path', string_agg(quote_ident(nspname), ',' order by oid), false) from pg_namespace where nspname !~ '^pg_(t|ao|bit)'");
            for (String table : tables) {
                contents.put(
                        table,
                        db.one(
                                "select count(*), coalesce(sum(('x' || substr(md5(textin(record_out(whole_row))), 1, 15))::bit(60)::bigint), 0) from only "
                                        + table + " whole_row"));
            }
            return contents;
        }
    }

    /** The bytes, owner, grants and comment of every large object. */
    static List<String> largeObjects(Endpoint site) {
        try (Db db = new Db(site)) {
            return db.rows(
                    "select oid, lomowner::regrole, lomacl, obj_description(oid, 'pg_largeobject'), md5(lo_get(oid))"
                            + " from pg_largeobject_metadata order by 1");
        }
    }

    /** The archive's newest version of each table in these schemas has whole chunks, and the rows that the site has. */
    static void assertArchived(Path archive, Endpoint site, String... schemas) {
        Map<String, JsonNode> parts = new HashMap<>();
        Map<String, String> roots = new HashMap<>();
        try (Db db = new Db(site).run(PINNED)) {
            for (JsonNode manifest : manifests(archive)) {
                manifest.get("tables")
                        .forEach(table -> table.get("parts").forEach(part -> {
                            parts.put(part.get("table").asText(), part);
                            roots.put(
                                    part.get("table").asText(),
                                    table.at("/shape/relations/0/name").asText());
                        }));
            }
            List<String> tables = tables(db, site, schemas);
            Map<String, String> exported = export(
                    archive,
                    tables.stream()
                            .filter(table -> parts.containsKey(table)
                                    && needsAServer(parts.get(table).get("format")))
                            .map(roots::get)
                            .distinct()
                            .toList());
            for (String table : tables) {
                assertThat(parts).containsKey(table);
                assertThat(digest(
                                exported.containsKey(table) ? exported.get(table) : unpack(archive, parts.get(table))))
                        .as(table)
                        .isEqualTo(digest(db.copyOut(withGenerated(table, site))));
            }
        }
    }

    private static boolean needsAServer(JsonNode format) {
        return format.get("kind").asText().equals("ao-files")
                || format.path("binary").asBoolean()
                || !format.at("/chain/removed").isEmpty();
    }

    /** Only a server can read a table's own files, binary rows or deltas, so the command is run as a user would, and its text is judged. */
    static Map<String, String> export(Path archive, List<String> tables, String... options) {
        Map<String, String> rows = new HashMap<>();
        if (!tables.isEmpty()) {
            Unchecked.run(() -> {
                Path into = Files.createTempDirectory(archive.getParent(), "export");
                String[] arguments = Stream.of(
                                List.of("archive", "export", "--json", "--into", into.toString()),
                                tables,
                                List.of(options))
                        .flatMap(List::stream)
                        .toArray(String[]::new);
                for (JsonNode file : new ObjectMapper()
                        .readTree(Cli.run(Cli.command(archive.resolveSibling("duet.yaml"), arguments))
                                .ok())) {
                    rows.put(
                            file.get("part").asText(),
                            Files.readString(Path.of(file.get("file").asText())));
                }
                MoreFiles.deleteRecursively(into, RecursiveDeleteOption.ALLOW_INSECURE);
            });
        }
        return rows;
    }

    private static String withGenerated(String table, Endpoint site) {
        return site.engine() == Engine.GREENPLUM ? table : "(select * from only " + table + ")";
    }

    /** Follows the manual, and leaves the rows in public.restored. */
    static void restoreByHand(Path archive, String table, Endpoint site) {
        String script = Unchecked.get(() -> Files.readString(Path.of("../docs/archive-format.md")))
                .split("```sh\n")[1]
                .split("```")[0];
        ProcessBuilder shell = new ProcessBuilder("sh", "-ec", script).directory(archive.toFile());
        shell.environment().putAll(site.environment());
        shell.environment().putAll(Map.of("PGTZ", "Asia/Tokyo", "PGDATESTYLE", "German"));
        shell.environment()
                .putAll(Map.of("TABLE", table, "URL", site.url(), "PATH", site.bin() + ":" + System.getenv("PATH")));
        Cli.run(shell).ok();
    }

    /** Oldest first. */
    static List<JsonNode> manifests(Path archive) {
        File[] files = archive.resolve("manifests").toFile().listFiles((folder, name) -> name.endsWith(".json"));
        return Stream.of(files == null ? new File[0] : files)
                .sorted(Comparator.comparing(file -> Stream.of(file.getName().split("[.-]"))
                        .limit(2)
                        .map(number -> "%020d".formatted(Long.valueOf(number)))
                        .collect(joining())))
                .map(file -> Unchecked.get(() -> new ObjectMapper().readTree(file)))
                .toList();
    }

    static JsonNode newestWith(Path archive, String table) {
        return Lists.reverse(manifests(archive)).stream()
                .filter(manifest ->
                        manifest.at("/tables/0/shape/relations/0/name").asText().equals(table))
                .findFirst()
                .orElseThrow();
    }

    /** The rows that a table's newest version has dumped itself, without its keys. */
    static long sentRows(Path archive, String table) {
        JsonNode manifest = newestWith(archive, table);
        return manifest.findParents("sha256").stream()
                .filter(chunk -> chunk.get("folder").equals(manifest.get("folder"))
                        && !chunk.get("file").asText().contains("-keys-"))
                .mapToLong(chunk -> chunk.get("rows").asLong())
                .sum();
    }

    /** The file of a manifest's first chunk. */
    static Path chunkOf(Path archive, JsonNode manifest) {
        JsonNode chunk = manifest.findValue("chunks").get(0);
        return archive.resolve("chunks")
                .resolve(chunk.get("folder").asText())
                .resolve(chunk.get("file").asText());
    }

    private static String unpack(Path archive, JsonNode holder) {
        StringBuilder rows = new StringBuilder();
        for (JsonNode slice : holder.get("slices")) {
            if (slice.has("list")) {
                rows.append(unpack(
                        archive,
                        Unchecked.get(() -> new ObjectMapper().readTree(contentOf(archive, slice.get("list"))))));
            } else {
                slice.get("chunks").forEach(chunk -> rows.append(contentOf(archive, chunk)));
            }
        }
        return rows.toString();
    }

    private static String contentOf(Path archive, JsonNode chunk) {
        Path file = archive.resolve("chunks")
                .resolve(chunk.get("folder").asText())
                .resolve(chunk.get("file").asText());
        assertThat(file).hasDigest("SHA-256", chunk.get("sha256").asText());
        return Cli.run(new ProcessBuilder("zstd", "-dc", file.toString())).ok();
    }

    static String digest(String rows) {
        return rows.lines().count() + " rows, "
                + Hashing.sha256().hashString(rows.lines().sorted().collect(joining("\n")), UTF_8);
    }

    private static List<String> tables(Db db, Endpoint site, String... schemas) {
        return db.rows("select c.oid::regclass from pg_class c join pg_namespace n on n.oid = relnamespace"
                + " where relkind in ('r', 'm') and relispopulated and nspname !~ '^(pg_.*|duet|information_schema|gp_toolkit)$'"
                + (site.engine() == Engine.GREENPLUM
                        ? " and relstorage not in ('x', 'f') and not (relhassubclass and c.oid in (select parrelid from pg_partition union select parchildrelid from pg_partition_rule))"
                        : "")
                + (schemas.length == 0 ? "" : " and nspname in ('" + String.join("', '", schemas) + "')"));
    }
}
