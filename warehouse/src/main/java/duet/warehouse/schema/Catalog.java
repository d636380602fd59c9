package duet.warehouse.schema;

import static java.util.stream.Collectors.joining;

import duet.model.TextFiles;
import duet.warehouse.Session;
import duet.warehouse.Unreadable;
import duet.warehouse.shape.Operators;
import duet.warehouse.shape.SqlText;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The queries that read facts from a site's catalog. None of them locks a user's table. */
enum Catalog {
    SCHEMAS("schemas.sql"),
    ROLES("roles.sql"),
    PARTS("objects.sql", "parts.sql"),
    OWNERS_AND_COMMENTS("objects.sql", "owners-and-comments.sql"),
    PRIVILEGES("objects.sql", "privileges.sql");

    /** Stands in the queries' results for the name of the database, which may differ between sites. */
    static final String THIS_DATABASE = "database \1";

    private final String query;

    Catalog(String... files) {
        query = load(files);
    }

    List<Fact> facts(Session site) {
        return read(site, query);
    }

    /** Those of a query that is not kept in an archive under a name of its own. */
    static List<Fact> factsOf(Session site, String file) {
        return read(site, load(file));
    }

    private static List<Fact> read(Session site, String query) {
        return Attempts.read(() -> Unreadable.list(
                site,
                render(site, query),
                5,
                row -> new Fact(
                        row.getString(1),
                        row.getString(2),
                        row.getString(3),
                        Unreadable.mark(SqlText.faithful(row.getString(4)), row, 5),
                        row.getString(5))));
    }

    /** Changes whenever a role does, or the owner or privileges of something that is no relation. */
    static String accessStamp(Session site) {
        return site.one(render(site, load("access-stamp.sql")), row -> row.getString(1));
    }

    /** Everything on a site that a fact can have as its subject. */
    static Set<String> subjects(Session site) {
        return new HashSet<>(Attempts.read(() ->
                Unreadable.list(site, render(site, load("objects.sql", "subjects.sql")), 1, row -> row.getString(1))));
    }

    private static String render(Session site, String query) {
        return site.server().dialect().render(query);
    }

    private static String load(String... files) {
        String query = Stream.of(files)
                .map(file -> TextFiles.resource(Catalog.class, file))
                .collect(joining());
        return Pattern.compile("\\$\\{operators ([^}]*)}")
                .matcher(query)
                .replaceAll(tree -> Matcher.quoteReplacement(Operators.markOf(tree.group(1))));
    }
}
