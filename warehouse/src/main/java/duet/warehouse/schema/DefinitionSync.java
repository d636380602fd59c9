package duet.warehouse.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import duet.model.Sql;
import duet.model.TableName;
import duet.warehouse.SavedViews;
import duet.warehouse.SearchPath;
import duet.warehouse.Session;
import duet.warehouse.Unreadable;
import duet.warehouse.site.Carried;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Creates and replaces the objects that pg_dump defines.
 *
 * <p>An object that cannot be altered, and cannot be dropped because others depend on it, is renamed and a new one
 * takes its name. Its dependents go on working, but now differ from the primary's, and so are replaced in their turn:
 * views and functions by this sync, tables by their next load. Then the old object is dropped.
 */
final class DefinitionSync {
    private static final String ADD_LABELS = "add labels";
    private static final String SET_ASIDE = "_duet_old_";
    static final Pattern SET_ASIDE_SUFFIX = Pattern.compile(SET_ASIDE + "\\p{XDigit}{6}");
    // With the suffix it stays within 63 bytes.
    private static final int LONGEST_STEM = 47;

    private final SchemaSite standby;
    private final StandbyWriter writer;
    private final Map<String, Definition> wanted;
    private final Map<String, String> extensionVersions;
    private final Echoes echoes;
    private Collection<Definition> spare = List.of();

    DefinitionSync(SchemaSource primary, SchemaSite standby, StandbyWriter writer) {
        this.standby = standby;
        this.writer = writer;
        this.wanted = primary.definitions();
        this.echoes = new Echoes(primary, standby.session(), writer);
        this.extensionVersions = primary.extensionVersions();
    }

    void run() {
        Map<String, Definition> present = Definition.readAll(standby);
        List<Change> changes = new ArrayList<>();
        for (Definition definition : wanted.values()) {
            Definition old = present.remove(definition.object());
            if (old != null && echoes.agree(old, definition)) {
                continue;
            }
            if (Unreadable.marks(standby.session(), definition.statements())) {
                writer.refuse(definition.object(), Unreadable.TEXT);
            } else if (mustBeMadeByHand(definition)) {
                writer.refuse(
                        definition.object(),
                        "Duet does not carry this kind of object. Create it on the standby by hand.");
            } else if (old == null) {
                changes.add(change(definition, "create", creations(definition)));
            } else {
                changes.addAll(replace(old, definition));
            }
        }
        spare = present.values();
        List<Change> done = writer.applyEach(changes);
        echoes.listen(
                done.stream()
                        .filter(change -> !change.action().equals(ADD_LABELS))
                        .map(change -> requireNonNull(wanted.get(change.object())))
                        .toList(),
                () -> Definition.readAll(standby));
    }

    /** Drops what was set aside and is no longer needed, and what the primary has dropped. What was made here is kept. */
    void tidy(Departures departures) {
        Session session = standby.session();
        Set<String> due = departures.due(
                Carried.Kind.DEFINITION,
                wanted.keySet(),
                Stream.concat(wanted.keySet().stream(), spare.stream().map(Definition::object))
                        .collect(toSet()));
        List<Change> drops = new ArrayList<>();
        for (Definition old : Lists.reverse(List.copyOf(spare))) {
            if (old.sqlName() != null && isSetAside(old)) {
                drops.add(Change.of(old.object(), "drop", session, List.of(List.of("DROP " + old.sqlName()))));
            } else if (old.sqlName() != null && due.contains(old.object())) {
                drops.add(departures.drop(Carried.Kind.DEFINITION, old.object(), () -> {
                    // Its options hold a password.
                    if (!old.type().equals("USER MAPPING")) {
                        SavedViews.add(session, old.object(), String.join(";\n", old.statements()), SchemaSync.DROPPED);
                    }
                    session.execute("DROP " + old.sqlName());
                }));
            } else {
                writer.keep(old.object());
            }
        }
        writer.applyOrKeep(drops);
    }

    /** True also of a function that takes a type that was set aside, if the primary has its successor. */
    private boolean isSetAside(Definition old) {
        String successor = SET_ASIDE_SUFFIX.matcher(old.object()).replaceAll("");
        return wanted.containsKey(successor)
                || SET_ASIDE_SUFFIX.matcher(old.name()).find();
    }

    /** Logical replication must not run from both sites, and a login trigger could keep Duet out. */
    private static boolean mustBeMadeByHand(Definition definition) {
        return definition.type().matches("PUBLICATION.*|SUBSCRIPTION.*|" + CloudberryObjects.TYPE)
                || (definition.type().equals("EVENT TRIGGER")
                        && definition.words().get(5).equals("login"));
    }

    private List<List<String>> creations(Definition definition) {
        List<String> create = script(List.of(), definition);
        if (definition.type().equals("FUNCTION")) {
            // A load may have brought it meanwhile.
            return List.of(create, replacing(definition));
        }
        String version = extensionVersions.get(definition.object());
        return version == null
                ? List.of(create)
                : List.of(List.of(create.get(0) + " VERSION " + Sql.literal(version)), create);
    }

    private List<Change> replace(Definition old, Definition definition) {
        List<String> alterations = TypeAlterations.between(old, definition);
        if (!alterations.isEmpty() && definition.words().contains("ENUM")) {
            // One by one, because Greenplum 6 adds a label only outside a transaction.
            return alterations.stream()
                    .map(sql -> change(definition, ADD_LABELS, List.of(List.of(sql))))
                    .toList();
        }
        List<List<String>> ways = new ArrayList<>();
        if (!alterations.isEmpty()) {
            ways.add(alterations);
        }
        if (definition.type().matches("FUNCTION|PROCEDURE")) {
            ways.add(Stream.concat(replacing(definition).stream(), reindexing(definition).stream())
                    .toList());
        }
        if (old.sqlName() == null) {
            ways.add(definition.statements());
        } else {
            ways.add(script(List.of("DROP " + old.sqlName()), definition));
            if (!old.type().matches("CAST|OPERATOR|USER MAPPING|ACCESS METHOD")) {
                ways.add(script(List.of("ALTER " + old.sqlName() + " RENAME TO " + asideName(old)), definition));
            }
        }
        return List.of(change(definition, "replace", ways));
    }

    private static List<String> replacing(Definition function) {
        List<String> script = script(List.of(), function);
        script.set(0, script.get(0).replaceFirst("CREATE", "CREATE OR REPLACE"));

        return script;
    }

    /** An index that the old function has filled would give wrong answers under the new one. */
    private List<String> reindexing(Definition function) {
        Session session = standby.session();
        return session.list("""
                select distinct indexrelid::regclass::text from pg_index, pg_depend, pg_proc p
                where (classid, objid, refclassid, refobjid) = ('pg_class'::regclass, indexrelid, p.tableoid, p.oid)
                  and proname = ?::name and (select relkind from pg_class where oid = indexrelid) = 'i'""", row -> TableName.parse(row.getString(1)), function.name()).stream()
                .map(index -> SearchPath.forCode(
                                session, index, function.statements().subList(0, 1))
                        .apply("reindex index " + index.sql()))
                .toList();
    }

    private static String asideName(Definition old) {
        return Sql.identifier(Sql.shortened(old.name(), LONGEST_STEM)
                + SET_ASIDE
                + UUID.randomUUID().toString().substring(0, 6));
    }

    private static List<String> script(List<String> first, Definition definition) {
        return Lists.newArrayList(Iterables.concat(first, definition.statements(), definition.ownership()));
    }

    private Change change(Definition definition, String action, List<List<String>> ways) {
        return Change.of(definition.object(), action, standby.session(), ways);
    }
}
