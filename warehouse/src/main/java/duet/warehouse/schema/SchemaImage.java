package duet.warehouse.schema;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import duet.model.DuetException;
import duet.model.Json;
import duet.model.Problem;
import duet.model.Secret;
import duet.model.TableName;
import duet.warehouse.site.Publications;
import java.util.EnumSet;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** Everything of a site that is not a table, as a value that an archive can keep and a {@link SchemaSync} can apply. */
public final class SchemaImage {
    private final StoredSchema stored;

    private SchemaImage(StoredSchema stored) {
        this.stored = stored;
    }

    /** Tells {@code unreadable} of each view and sequence that it has to leave out. */
    public static SchemaImage read(SchemaSite site, BiConsumer<TableName, DuetException> unreadable) {
        SchemaSource live = new LiveSchema(site);
        List<Listed> relations = List.copyOf(live.listed().values());
        return new SchemaImage(new StoredSchema(
                true,
                null,
                live.globals(),
                Maps.toMap(EnumSet.allOf(Catalog.class), live::facts),
                live.subjects(),
                List.copyOf(live.definitions().values()),
                live.extensionVersions(),
                relations,
                inBatches(relations, listed -> !listed.dependent(), names -> live.shapes(names, unreadable)),
                inBatches(relations, Listed::sequence, names -> live.positions(names, unreadable)),
                Publications.read(site.session())));
    }

    public static SchemaImage parse(String json) {
        try {
            return new SchemaImage(Json.read(json, StoredSchema.class));
        } catch (DuetException e) {
            // The parser's message may quote a password hash.
            throw Problem.DAMAGED.error("the archived schema cannot be read. See: duet archive verify");
        }
    }

    /** Without password hashes, and without user mappings, whose options hold passwords. */
    public SchemaImage withoutSecrets() {
        return new SchemaImage(stored.narrowed(false, stored.schema()));
    }

    public SchemaImage only(String schema) {
        return new SchemaImage(stored.narrowed(stored.secrets(), schema));
    }

    public boolean hasRoles() {
        return stored.schema() == null;
    }

    public Secret toJson() {
        return new Secret(Json.write(stored));
    }

    SchemaSource source() {
        return stored;
    }

    private static <T> List<T> inBatches(
            List<Listed> relations, Predicate<Listed> wanted, Function<List<TableName>, List<T>> reader) {
        return Lists.partition(
                        relations.stream().filter(wanted).map(Listed::name).toList(), BriefReads.BATCH)
                .stream()
                .flatMap(names -> reader.apply(names).stream())
                .toList();
    }
}
