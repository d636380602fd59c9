package duet.warehouse.schema;

import duet.model.DuetException;
import duet.model.TableName;
import duet.model.shape.Shape;
import duet.warehouse.site.Publications;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

/** What a schema sync asks of the side that it copies from. */
interface SchemaSource {
    List<Fact> globals();

    List<Fact> facts(Catalog query);

    Set<String> subjects();

    Map<String, Definition> definitions();

    Map<String, String> extensionVersions();

    Map<TableName, Listed> listed();

    List<Shape> shapes(List<TableName> names, BiConsumer<TableName, DuetException> unreadable);

    /** At least the views that depend on a relation. */
    List<Shape> viewsOn(TableName relation);

    List<SequenceValues.Position> positions(List<TableName> names, BiConsumer<TableName, DuetException> unreadable);

    /** Empty if it does not speak of publications. */
    Optional<List<Publications.Step>> knownPublications();

    /** Whether it would have this fact if it were true. Any other is left as the other side has it. */
    boolean covers(Fact fact);
}
