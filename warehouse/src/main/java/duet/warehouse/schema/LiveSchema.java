package duet.warehouse.schema;

import duet.model.DuetException;
import duet.model.TableName;
import duet.model.shape.Shape;
import duet.warehouse.shape.DependentViews;
import duet.warehouse.shape.ShapeReader;
import duet.warehouse.site.Publications;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

/** Asks a running site. */
record LiveSchema(SchemaSite site) implements SchemaSource {
    @Override
    public List<Fact> globals() {
        return Globals.read(site);
    }

    @Override
    public List<Fact> facts(Catalog query) {
        return query.facts(site.session());
    }

    @Override
    public Set<String> subjects() {
        return Catalog.subjects(site.session());
    }

    @Override
    public Map<String, Definition> definitions() {
        return Definition.readAll(site);
    }

    @Override
    public Map<String, String> extensionVersions() {
        Map<String, String> versions = new HashMap<>();
        site.session()
                .forEach(
                        "select 'extension ' || extname, extversion from pg_extension",
                        row -> versions.put(row.getString(1), row.getString(2)));
        return versions;
    }

    @Override
    public Map<TableName, Listed> listed() {
        return Listed.readAll(site.session());
    }

    @Override
    public List<Shape> shapes(List<TableName> names, BiConsumer<TableName, DuetException> unreadable) {
        return BriefReads.read(site.session(), names, some -> ShapeReader.read(site.session(), some), unreadable);
    }

    @Override
    public List<Shape> viewsOn(TableName relation) {
        return DependentViews.read(site.session(), List.of(relation));
    }

    @Override
    public List<SequenceValues.Position> positions(
            List<TableName> names, BiConsumer<TableName, DuetException> unreadable) {
        return BriefReads.read(site.session(), names, some -> SequenceValues.query(site.session(), some), unreadable);
    }

    @Override
    public boolean covers(Fact fact) {
        return true;
    }

    @Override
    public Optional<List<Publications.Step>> knownPublications() {
        return Optional.of(Publications.read(site.session()));
    }
}
