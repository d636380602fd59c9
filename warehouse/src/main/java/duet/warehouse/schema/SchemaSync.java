package duet.warehouse.schema;

import static java.util.stream.Collectors.toSet;

import duet.model.Json;
import duet.model.TableName;
import duet.model.shape.Shape;
import duet.warehouse.Session;
import duet.warehouse.shape.ShapeReader;
import duet.warehouse.site.Carried;
import duet.warehouse.site.SiteClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Carries everything that is not a table's rows from the primary to one standby. It remembers what agreed at its last run. */
public final class SchemaSync {
    static final String DROPPED = "the primary has dropped it";

    private static final int FEW = 2;
    private static final int LARGE_SHARE = 5;

    private final RelationAccess relations = new RelationAccess();
    private List<String> settledStamps = List.of();

    /**
     * Applies what it can and reports the rest. It throws only if a site is away, a dump program fails or the fence does.
     *
     * @param fence called first in every transaction that writes to the standby
     */
    public static SchemaReport run(
            SchemaSite primary, SchemaSite standby, Consumer<Session> fence, SyncOptions options) {
        StandbyWriter writer = new StandbyWriter(standby.session(), fence, options.dryRun());
        Departures departures = new Departures(primary.session(), standby.session(), writer, options);
        SchemaSync sync = new SchemaSync();
        carry(
                new LiveSchema(primary),
                standby,
                writer,
                departures,
                true,
                () -> sync.carryRelations(primary, standby, writer, departures, options));
        return writer.report();
    }

    /** Does the same with a primary's schema as it once was, and drops nothing. */
    public static SchemaReport run(
            SchemaImage image,
            SchemaSite site,
            Consumer<Session> fence,
            SyncOptions.Occasion occasion,
            boolean dryRun) {
        StandbyWriter writer = new StandbyWriter(site.session(), fence, dryRun);
        SyncOptions options = new SyncOptions(dryRun, Duration.ZERO, occasion, table -> true);
        Departures departures = new Departures(null, site.session(), writer, options);
        carry(image.source(), site, writer, departures, true, () -> {});
        departures.adopt(
                Carried.Kind.VIEW_OR_SEQUENCE,
                image.source().listed().values().stream()
                        .filter(listed -> !listed.dependent())
                        .map(Listed::object)
                        .collect(toSet()));
        return writer.report();
    }

    /** Carries only roles, owners, grants and policies, and follows drops and renames of relations. It is cheap while nothing changes. */
    public SchemaReport access(SchemaSite primary, SchemaSite standby, Consumer<Session> fence, SyncOptions options) {
        StandbyWriter writer = new StandbyWriter(standby.session(), fence, options.dryRun());
        Departures departures = new Departures(primary.session(), standby.session(), writer, options);
        Runnable ofRelations = () -> carryRelations(primary, standby, writer, departures, options);
        List<String> stamps = List.of(Catalog.accessStamp(primary.session()), Catalog.accessStamp(standby.session()));
        if (stamps.equals(settledStamps)) {
            ofRelations.run();
        } else {
            carry(new LiveSchema(primary), standby, writer, departures, false, ofRelations);
            settledStamps = writer.report().failed().isEmpty() && !departures.isHeld() ? stamps : List.of();
        }
        return writer.report();
    }

    /** Whether a standby's table still uses a type or a function that a sync has replaced, as it does until its next load. */
    public static boolean hasSetAsideSomethingOf(Shape table) {
        return DefinitionSync.SET_ASIDE_SUFFIX.matcher(Json.write(table)).find();
    }

    /** Leaves out those that are locked or cannot be read. */
    public static List<Shape> shapesOf(Session site, List<TableName> tables) {
        return BriefReads.read(site, tables, some -> ShapeReader.read(site, some), (table, failure) -> {});
    }

    /** Whether so many have vanished that it looks like a disaster rather than housekeeping. */
    public static boolean isLargeShare(int vanished, int of) {
        return vanished > FEW && vanished * LARGE_SHARE > of;
    }

    private static void carry(
            SchemaSource primary,
            SchemaSite standby,
            StandbyWriter writer,
            Departures departures,
            boolean whole,
            Runnable ofRelations) {
        FactSync facts = new FactSync(primary, standby.session(), writer);
        RoleSync roles = new RoleSync(primary, standby, writer, facts, departures);
        writer.asAccess(() -> roles.run(departures.occasion()));
        if (whole) {
            facts.run(Catalog.SCHEMAS);
        }
        // Before views, which name a renamed table, and before the roles that a disaster has taken along.
        ofRelations.run();
        writer.asAccess(roles::disableDeparted);
        if (whole) {
            carryDefinitions(primary, standby, writer, facts, departures);
        }
        writer.asAccess(() -> {
            // Owners first: a new owner takes over the old one's privileges.
            facts.run(Catalog.OWNERS_AND_COMMENTS);
            writer.untilSettled(() -> facts.run(Catalog.PRIVILEGES));
            roles.dropDeparted();
            if (primary instanceof LiveSchema) {
                roles.admitWithheld();
            }
        });
        if (whole) {
            primary.knownPublications().ifPresent(wanted -> PublicationSync.run(wanted, standby.session(), writer));
            new SequenceValues(primary, standby, writer).run();
        }
    }

    private static void carryDefinitions(
            SchemaSource primary, SchemaSite standby, StandbyWriter writer, FactSync facts, Departures departures) {
        DefinitionSync definitions = new DefinitionSync(primary, standby, writer);
        RelationSync views = new RelationSync(primary, standby, writer);
        writer.untilSettled(() -> {
            definitions.run();
            facts.run(Catalog.PARTS);
            views.run();
        });
        definitions.tidy(departures);
        Session session = standby.session();
        departures.remember(Carried.Kind.VIEW_OR_SEQUENCE, views.created());
        writer.applyOrKeep(departures
                .due(
                        Carried.Kind.SCHEMA,
                        objects(primary.facts(Catalog.SCHEMAS)),
                        objects(Catalog.SCHEMAS.facts(session)))
                .stream()
                .map(schema -> departures.drop(Carried.Kind.SCHEMA, schema, () -> session.execute("drop " + schema)))
                .toList());
    }

    private static Set<String> objects(List<Fact> facts) {
        return facts.stream().map(Fact::object).collect(toSet());
    }

    private void carryRelations(
            SchemaSite primary, SchemaSite standby, StandbyWriter writer, Departures departures, SyncOptions options) {
        Instant asOf = SiteClock.now(primary.session());
        AtomicBoolean agreed = new AtomicBoolean();
        Runnable align = () ->
                writer.asAccess(() -> writer.untilSettled(() -> agreed.set(relations.run(primary, standby, writer))));
        align.run();
        int applied = writer.report().applied().size();
        new DepartedRelations(primary.session(), standby.session(), writer, departures, options)
                .follow(relations.sharedViews(), relations.absent());
        if (!options.dryRun() && writer.report().applied().size() > applied) {
            align.run();
        }
        if (agreed.get()) {
            writer.remember(() -> Carried.noteAccessAsOf(standby.session(), asOf));
        }
    }
}
