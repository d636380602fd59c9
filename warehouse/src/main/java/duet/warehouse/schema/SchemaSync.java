package duet.warehouse.schema;

import duet.model.Json;
import duet.model.shape.Shape;
import duet.warehouse.Session;
import java.util.List;
import java.util.function.Consumer;

/** Carries everything that is not a table from the primary to a standby. */
public final class SchemaSync {
    private SchemaSync() {}

    /**
     * Applies what it can and reports the rest. It throws only if a site is away, a dump program fails or the fence does.
     *
     * @param fence called first in every transaction that writes to the standby
     */
    public static SchemaReport run(SchemaSite primary, SchemaSite standby, Consumer<Session> fence, boolean dryRun) {
        return carry(new LiveSchema(primary), standby, fence, dryRun);
    }

    /** Does the same with a primary's schema as it once was. */
    public static SchemaReport run(SchemaImage image, SchemaSite site, Consumer<Session> fence) {
        return carry(image.source(), site, fence, false);
    }

    /** Whether a standby's table still uses a type or a function that a sync has replaced, as it does until its next load. */
    public static boolean hasSetAsideSomethingOf(Shape table) {
        return DefinitionSync.SET_ASIDE_SUFFIX.matcher(Json.write(table)).find();
    }

    private static SchemaReport carry(
            SchemaSource primary, SchemaSite standby, Consumer<Session> fence, boolean dryRun) {
        StandbyWriter writer = new StandbyWriter(standby.session(), fence, dryRun);
        FactSync facts = new FactSync(primary, standby.session(), writer);

        List<Fact> globals = primary.globals();
        writer.untilSettled(() -> facts.run(globals, Globals.read(standby)));
        facts.run(Catalog.ROLES);
        facts.run(Catalog.SCHEMAS);

        DefinitionSync definitions = new DefinitionSync(primary, standby, writer);
        RelationSync relations = new RelationSync(primary, standby, writer);
        writer.untilSettled(() -> {
            definitions.run();
            facts.run(Catalog.PARTS);
            relations.run();
        });
        definitions.tidy();

        // Owners first: a new owner takes over the old one's privileges.
        facts.run(Catalog.OWNERS_AND_COMMENTS);
        writer.untilSettled(() -> facts.run(Catalog.PRIVILEGES));
        primary.knownPublications().ifPresent(wanted -> PublicationSync.run(wanted, standby.session(), writer));
        new SequenceValues(primary, standby, writer).run();
        return writer.report();
    }
}
