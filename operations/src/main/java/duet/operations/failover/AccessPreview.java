package duet.operations.failover;

import com.google.common.collect.Lists;
import duet.config.Drops;
import duet.model.Manifest;
import duet.model.TableDump;
import duet.model.TableName;
import duet.model.shape.Shape;
import duet.sites.Roles;
import duet.sites.SchemaCarrier;
import duet.sites.Site;
import duet.sites.compare.Finding;
import duet.warehouse.Located;
import duet.warehouse.schema.SchemaSync;
import duet.warehouse.schema.SyncOptions;
import duet.warehouse.shape.PresentAccess;
import duet.warehouse.site.Carried;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Lists the changes of roles, owners, grants and policies that bringing a site level with the primary takes. */
final class AccessPreview {
    private static final int AT_ONCE = 100;

    private AccessPreview() {}

    static List<String> of(Drops drops, Roles roles, Site site, SyncOptions.Occasion occasion, List<Finding> findings) {
        return Stream.concat(
                        SchemaCarrier.carry(drops, roles, site, new SchemaSync()::access, occasion, true)
                                .access()
                                .stream(),
                        ofNewTables(roles.primary(), site, findings).stream())
                .toList();
    }

    /** A table that the site lacks comes with its owner and grants. */
    static List<String> ofNewTables(Site primary, Site site, List<Finding> findings) {
        List<TableName> missing = findings.stream()
                .filter(finding -> finding.kind() == Finding.Kind.MISSING)
                .map(Finding::table)
                .toList();
        return Lists.partition(missing, AT_ONCE).stream()
                .flatMap(some ->
                        ofLoading(site, primary.sessions().call(session -> SchemaSync.shapesOf(session, some)))
                                .stream())
                .toList();
    }

    static List<String> ofVersions(Site site, List<Manifest> versions) {
        return Lists.partition(versions, AT_ONCE).stream()
                .flatMap(some -> {
                    Instant asOf = site.sessions().call(Carried::accessAsOf).orElse(Instant.MIN);
                    Set<TableName> present = site.sessions()
                            .call(session -> Located.find(
                                    session,
                                    some.stream()
                                            .flatMap(version -> version.names().stream())
                                            .toList()))
                            .keySet();
                    return ofLoading(
                            site,
                            some.stream()
                                    .flatMap(version -> version.tables().stream()
                                            .filter(table -> !present.contains(table.name())
                                                    || !version.source()
                                                            .snapshotAt()
                                                            .isBefore(asOf)))
                                    .map(TableDump::shape)
                                    .toList())
                            .stream();
                })
                .distinct()
                .toList();
    }

    private static List<String> ofLoading(Site site, List<Shape> shapes) {
        return site.sessions().call(session -> {
            session.begin();
            List<String> steps = new PresentAccess(session, shapes).stepsTo(shapes);
            session.rollback();
            return steps;
        });
    }
}
