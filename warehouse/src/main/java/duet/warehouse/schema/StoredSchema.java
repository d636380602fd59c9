package duet.warehouse.schema;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.TableName;
import duet.model.shape.Shape;
import duet.warehouse.site.Publications;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A site's answers to a schema sync, written down.
 *
 * @param secrets whether it has password hashes and user mappings
 * @param schema the only one whose objects it speaks of, or null for the whole database with its roles
 */
record StoredSchema(
        boolean secrets,
        @Nullable String schema,
        List<Fact> roles,
        Map<Catalog, List<Fact>> catalog,
        Set<String> subjects,
        List<Definition> objects,
        Map<String, String> extensionVersions,
        List<Listed> relations,
        List<Shape> relationShapes,
        List<SequenceValues.Position> sequences,
        @Nullable List<Publications.Step> publications)
        implements SchemaSource {

    /** The same without what it would not cover under these limits. */
    StoredSchema narrowed(boolean withSecrets, @Nullable String onlySchema) {
        Predicate<Fact> covered = fact -> covers(withSecrets, onlySchema, fact.object(), fact.aspect());
        Predicate<TableName> inSchema =
                name -> onlySchema == null || name.schema().equals(onlySchema);
        return new StoredSchema(
                withSecrets,
                onlySchema,
                roles.stream().filter(covered).toList(),
                Map.copyOf(Maps.transformValues(
                        catalog, facts -> facts.stream().filter(covered).toList())),
                subjects,
                objects.stream()
                        .filter(definition -> covers(withSecrets, onlySchema, definition.object(), ""))
                        .toList(),
                extensionVersions,
                relations.stream()
                        .filter(listed -> inSchema.test(listed.name()))
                        .toList(),
                relationShapes.stream()
                        .filter(shape -> inSchema.test(shape.name()))
                        .toList(),
                sequences,
                onlySchema == null ? publications : null);
    }

    @Override
    public Optional<List<Publications.Step>> knownPublications() {
        return Optional.ofNullable(publications);
    }

    @Override
    public List<Fact> globals() {
        return Globals.current(roles);
    }

    @Override
    public List<Fact> facts(Catalog query) {
        return catalog.getOrDefault(query, List.of());
    }

    @Override
    public Map<String, Definition> definitions() {
        return Maps.uniqueIndex(objects, Definition::object);
    }

    @Override
    public Map<TableName, Listed> listed() {
        return Maps.uniqueIndex(relations, Listed::name);
    }

    @Override
    public List<Shape> shapes(List<TableName> names, BiConsumer<TableName, DuetException> unreadable) {
        Set<TableName> wanted = Set.copyOf(names);
        List<Shape> found = relationShapes.stream()
                .filter(shape -> wanted.contains(shape.name()))
                .toList();
        Sets.difference(wanted, found.stream().map(Shape::name).collect(toSet()))
                .forEach(name -> unreadable.accept(
                        name, Problem.FAILED.error("it could not be read when this schema was filed")));
        return found;
    }

    /** None: a view that is rebuilt keeps its dependents as the site has them, and these then have their own turn. */
    @Override
    public List<Shape> viewsOn(TableName relation) {
        return List.of();
    }

    @Override
    public List<SequenceValues.Position> positions(
            List<TableName> names, BiConsumer<TableName, DuetException> unreadable) {
        Set<TableName> wanted = Set.copyOf(names);
        return sequences.stream()
                .filter(position -> wanted.contains(position.sequence()))
                .toList();
    }

    @Override
    public boolean covers(Fact fact) {
        return covers(secrets, schema, fact.object(), fact.aspect());
    }

    /** An object is called by its kind and then its name, with or without quotes. */
    private static boolean covers(boolean secrets, @Nullable String schema, String object, String aspect) {
        if (!secrets && (aspect.equals("password") || object.startsWith("user mapping"))) {
            return false;
        }
        if (schema == null) {
            return true;
        }
        String name = "(" + Pattern.quote(schema) + "|" + Pattern.quote(Sql.identifier(schema)) + ")";
        return object.matches("(?s)schema " + name + "|[a-zA-Z ]+ " + name + "\\..*");
    }

    @Override
    public String toString() {
        return "a stored schema";
    }
}
