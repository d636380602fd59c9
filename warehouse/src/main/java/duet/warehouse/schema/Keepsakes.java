package duet.warehouse.schema;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import duet.model.TableName;
import duet.model.shape.Shape;
import duet.warehouse.SavedViews;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Saves the views, functions and other definitions that a site has in another form than the primary, before they are replaced. */
public final class Keepsakes {
    private Keepsakes() {}

    /** Returns what it has put into the site's duet.saved_views. */
    public static List<String> save(SchemaSite primary, SchemaSite site, String reason) {
        Map<String, String> saved = new TreeMap<>();
        Map<String, Definition> wanted = Definition.readAll(primary);
        Definition.readAll(site).forEach((object, own) -> {
            // A user mapping's options hold a password.
            if (!own.essence().equals(wanted.getOrDefault(object, own).essence())
                    && !own.type().equals("USER MAPPING")) {
                saved.put(object, String.join(";\n", own.statements()));
            }
        });
        Map<TableName, Listed> onPrimary = Listed.readAll(primary.session());
        List<TableName> views = Listed.readAll(site.session()).values().stream()
                .filter(listed -> !listed.sequence() && onPrimary.containsKey(listed.name()))
                .map(Listed::name)
                .toList();
        for (List<TableName> batch : Lists.partition(views, BriefReads.BATCH)) {
            // A view that cannot be read on the primary counts as different.
            Set<Shape> theirs = Set.copyOf(
                    Lists.transform(new LiveSchema(primary).shapes(batch, (view, failure) -> {}), Shape::definition));
            Set<TableName> same = new LiveSchema(site)
                    .shapes(batch, (view, failure) -> {}).stream()
                            .filter(own -> theirs.contains(own.definition()))
                            .map(Shape::name)
                            .collect(toSet());
            batch.stream()
                    .filter(view -> !same.contains(view))
                    .forEach(view -> saved.put(
                            view.toString(),
                            site.session()
                                    .one(
                                            "select pg_get_viewdef(?::text::regclass)",
                                            row -> row.getString(1),
                                            view.sql())));
        }
        saved.forEach((name, definition) -> SavedViews.add(site.session(), name, definition, reason));
        return List.copyOf(saved.keySet());
    }
}
