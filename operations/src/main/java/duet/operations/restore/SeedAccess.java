package duet.operations.restore;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import duet.archive.Archived;
import duet.config.Drops;
import duet.model.DuetException;
import duet.model.Manifest;
import duet.model.TableDump;
import duet.model.TableName;
import duet.model.shape.Shape;
import duet.sites.Roles;
import duet.sites.SchemaCarrier;
import duet.sites.Site;
import duet.sites.Sites;
import duet.warehouse.Located;
import duet.warehouse.Session;
import duet.warehouse.schema.SchemaReport;
import duet.warehouse.schema.SchemaSync;
import duet.warehouse.schema.SyncOptions;
import duet.warehouse.shape.PresentAccess;
import duet.warehouse.site.WithheldLogins;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An archive's roles and grants may be older than a revoke. This keeps a seed from bringing any back, even for a moment. */
public final class SeedAccess {
    private final Drops drops;
    private final Sites sites;
    private final Site standby;
    private final Consumer<String> say;

    /** Null while the primary is away. */
    private volatile @Nullable Site primary;

    public SeedAccess(Drops drops, Sites sites, Site standby, Consumer<String> say) {
        this.drops = drops;
        this.sites = sites;
        this.standby = standby;
        this.say = say;
    }

    /** Gives the standby the primary's roles and grants, and so the archived roles their logins. */
    void align() {
        try {
            Roles roles = sites.roles();
            SchemaReport report = SchemaCarrier.carry(
                    drops, roles, standby, new SchemaSync()::access, SyncOptions.Occasion.ROUTINE, false);
            report.applied().forEach(change -> say.accept("Caught up: " + change));
            report.failed()
                    .forEach(failure -> say.accept("Not caught up: " + failure.object() + ": " + failure.reason()));
            report.postponed()
                    .forEach(table -> say.accept("Dropped or renamed on the primary, and still here: " + table));
            primary = roles.primary();
        } catch (DuetException e) {
            primary = null;
            say.accept("Access stays closed until duet sync-schema or the controller reaches the primary: "
                    + e.getMessage());
        }
    }

    /** The tables with the primary's owners, grants and policies, or closed while it is away. */
    List<Archived> vouchedFor(List<Archived> tables) {
        Site source = primary;
        if (source == null) {
            List<String> grants = tables.stream()
                    .flatMap(table -> Stream.concat(Stream.of(table.table().shape()), table.version().views().stream()))
                    .flatMap(PresentAccess::reopening)
                    .distinct()
                    .toList();
            standby.sessions().run(session -> WithheldLogins.addGrants(session, grants));
        }
        List<TableDump> dumps = tables.stream().map(Archived::table).toList();
        List<Shape> shapes = source == null
                ? Lists.transform(dumps, table -> PresentAccess.closed(table.shape()))
                : source.sessions().call(session -> presentShapes(session, dumps));
        return Streams.zip(
                        tables.stream(),
                        shapes.stream(),
                        (table, shape) -> new Archived(
                                withClosedViews(table.version()),
                                new TableDump(
                                        shape,
                                        table.table().parts(),
                                        table.table().oid())))
                .toList();
    }

    private static List<Shape> presentShapes(Session primary, List<TableDump> tables) {
        Map<TableName, Located> located = Located.find(primary, Lists.transform(tables, TableDump::name));
        Set<TableName> succeeded = tables.stream()
                .filter(table -> located.containsKey(table.name())
                        && !Objects.equals(
                                table.oid(),
                                requireNonNull(located.get(table.name())).oid()))
                .map(TableDump::name)
                .collect(toSet());
        primary.begin();
        List<Shape> shapes =
                new PresentAccess(primary, Lists.transform(tables, TableDump::shape)).keptOrClosed(succeeded::contains);
        primary.rollback();
        return shapes;
    }

    /** They get their grants from the next sync, which first compares their queries. */
    private static Manifest withClosedViews(Manifest version) {
        return version.withViews(Lists.transform(version.views(), PresentAccess::closed));
    }
}
