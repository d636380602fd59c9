package duet.warehouse.shape;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import duet.model.DuetException;
import duet.model.TableName;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.warehouse.SavedViews;
import duet.warehouse.SqlErrors;
import duet.warehouse.dialect.Phrase;
import duet.warehouse.site.Publications;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Creates views and functions: those that went with a rebuilt table, and those that are being loaded. They depend on
 * each other in ways that only the server knows, so each is tried until no more succeed.
 */
final class Revival {
    private final Standby standby;
    private final Report report;
    private final Map<TableName, Shape> onPrimary;
    private final Set<TableName> required = new HashSet<>();
    private final Set<TableName> unwanted;
    private final Map<TableName, PendingView> views = new LinkedHashMap<>();
    private final List<SavedFunction> functions = new ArrayList<>();
    private final List<Publications.Step> memberships = new ArrayList<>();
    private final Map<String, DuetException> failures = new HashMap<>();
    private final Map<PendingView, Shape> created = new LinkedHashMap<>();
    private final Map<TableName, Shape> loaded;
    private int setAside;

    /**
     * @param loaded the shapes of this load
     * @param unwanted what this load drops
     */
    Revival(
            Standby standby,
            Report report,
            List<Shape> primaryViews,
            List<Shape> loaded,
            Collection<TableName> unwanted) {
        this.standby = standby;
        this.report = report;
        this.onPrimary = new LinkedHashMap<>();
        primaryViews.forEach(view -> onPrimary.put(view.name(), view));
        this.loaded = Maps.uniqueIndex(loaded, Shape::name);
        this.unwanted = Set.copyOf(unwanted);
    }

    /** A view of this load. The load fails without it. */
    void require(Shape view) {
        required.add(view.name());
        views.put(view.name(), new PendingView(view, null, null));
    }

    /** Whether a view of this load is created here, rather than kept. */
    boolean creates(TableName view) {
        return required.contains(view);
    }

    /** A view that is about to be dropped. */
    void rememberView(Shape view) {
        Shape wanted = loaded.get(view.name());
        if (wanted != null) {
            if (wanted.root().kind().isView()) {
                require(wanted);
            }
        } else if (!unwanted.contains(view.name())) {
            views.put(view.name(), new PendingView(onPrimary.get(view.name()), view, setRowsAside(view)));
        }
    }

    void rememberFunctions(Collection<Long> oids) {
        oids.forEach(oid -> functions.add(SavedFunction.read(standby.session(), oid)));
    }

    /** A restore over a primary's table must not take it out of its publications. */
    void rememberMemberships(Collection<Long> oids) {
        memberships.addAll(Publications.memberships(standby.session(), oids));
    }

    /** The materialized views that were made anew with rows that no older snapshot sees. */
    Set<TableName> unfrozen() {
        return created.values().stream()
                .filter(shape -> shape.root().isAppendOptimized())
                .map(Shape::name)
                .collect(toSet());
    }

    /** The primary's other views come too if they can. Materialized ones have rows, and need a request of their own. */
    void offerMissingViews() {
        Map<TableName, Shape> offers = new LinkedHashMap<>(onPrimary);
        offers.keySet()
                .removeIf(name -> views.containsKey(name) || loaded.containsKey(name) || unwanted.contains(name));
        offers.values().removeIf(view -> view.root().kind() != Relation.Kind.VIEW);
        Occupant.lookUp(standby.session(), offers.keySet()).forEach(taken -> offers.remove(taken.name()));
        offers.forEach((name, view) -> views.put(name, new PendingView(view, null, null)));
    }

    /** Creates what can be created before the rows. A view that needs a primary key must wait for {@link #finish}. */
    void begin() {
        createAll();
        views.values().stream()
                .filter(view -> view.preferred().root().kind() == Relation.Kind.MATERIALIZED_VIEW)
                .forEach(this::throwIfRequired);
    }

    /** Returns the shapes that the views were created from, whose features they still lack. */
    List<Shape> finish() {
        createAll();
        for (PendingView view : views.values()) {
            throwIfRequired(view);
            if (view.local() != null) {
                save(
                        view.name().toString(),
                        new CreateSql(standby).create(view.local().root(), view.name()));
                followUpIfOnPrimary(view);
            }
        }
        functions.forEach(function -> save(function.signature(), function.definition()));
        memberships.forEach(step -> standby.attempt(step.sql())
                .filter(reason -> !SqlErrors.stateOf(reason).equals("42P01"))
                .ifPresent(reason -> report.note(step.object() + " has lost a table: " + reason.getMessage())));
        Script queries = new Script();
        created.values().forEach(shape -> queries.addAll(shape.name(), new CreateSql(standby).afterRows(shape.root())));
        queries.run(standby);
        created.forEach((view, shape) -> {
            if (!required.contains(view.name())) {
                view.refill(standby, shape, report);
            }
        });
        return List.copyOf(created.values());
    }

    private void createAll() {
        boolean progress = true;
        while (progress) {
            progress = functions.removeIf(function -> succeeds(function.signature(), () -> function.create(standby)));
            progress |= views.values().removeIf(view -> create(view, view.preferred()));
            progress = progress || fallBackOnce();
        }
    }

    /** The primary's definition may need a table that the standby has yet to get. The old one is better than none. */
    private boolean fallBackOnce() {
        for (PendingView view : views.values()) {
            if (view.primary() != null && view.local() != null && create(view, view.local())) {
                followUpIfOnPrimary(view);
                views.remove(view.name());
                return true;
            }
        }
        return false;
    }

    private boolean create(PendingView view, Shape shape) {
        String sql = String.join(";\n", new CreateSql(standby).statements(shape.root()));
        boolean done = succeeds(view.name().toString(), () -> {
            Prerequisites.createSchemas(standby, List.of(shape));
            standby.session().execute(sql);
        });
        if (done) {
            created.put(view, shape);
        }
        return done;
    }

    private boolean succeeds(String name, Runnable creation) {
        Optional<DuetException> failure = standby.attempt(creation);
        failure.ifPresent(reason -> failures.put(name, reason));
        return failure.isEmpty();
    }

    private @Nullable TableName setRowsAside(Shape view) {
        if (view.storedTables().isEmpty()) {
            return null;
        }
        TableName rows = new TableName("pg_temp", "duet_kept_rows_" + ++setAside);
        standby.session()
                .execute("CREATE TEMP TABLE " + rows.sql() + " ON COMMIT DROP AS SELECT * FROM "
                        + view.name().sql() + standby.session().sql(Phrase.DISTRIBUTED, "randomly"));
        return rows;
    }

    private void throwIfRequired(PendingView view) {
        if (required.contains(view.name())) {
            throw Script.blame(failureOf(view.name().toString()), view.name());
        }
    }

    private void followUpIfOnPrimary(PendingView view) {
        if (view.primary() != null) {
            report.followUp(view.name());
        }
    }

    private void save(String name, String definition) {
        String reason = failureOf(name).getMessage();
        SavedViews.add(standby.session(), name, definition, reason);
        report.note(name + " could not be kept, and its definition is now in duet.saved_views. " + reason);
    }

    private DuetException failureOf(String name) {
        return requireNonNull(failures.get(name));
    }
}
