package duet.operations.restore;

import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Streams;
import duet.archive.Archived;
import duet.archive.Moment;
import duet.archive.host.Archive;
import duet.archive.host.RestorePoint;
import duet.model.Problem;
import duet.model.TableDump;
import duet.model.TableName;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.sites.Site;
import duet.warehouse.Located;
import duet.warehouse.Session;
import duet.warehouse.schema.SchemaImage;
import duet.warehouse.shape.PresentAccess;
import duet.warehouse.site.Ledger;
import duet.warehouse.site.LedgerEntry;
import duet.warehouse.site.SiteRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Picks the versions for a restore, and refuses it if the archive lacks something or the site must not take it. */
final class RestorePlanner {
    private final Site site;
    private final RestoreOrder order;
    private final Optional<SiteRecord> record;
    private final List<String> notes = new ArrayList<>();

    RestorePlanner(Site site, RestoreOrder order) {
        this.site = site;
        this.order = order;
        record = site.sessions().call(session -> SiteRecord.find(session, site.name()));
    }

    private void requireFittingRole() {
        if (order.seed() && !isStandby()) {
            throw Problem.USAGE.error("only a standby can be seeded, and site " + site.name()
                    + (record.isEmpty() ? " is none yet. Run: duet init" : " is the primary"));
        }
        if (isStandby() && order.as() == null && !order.seed()) {
            throw Problem.USAGE.error(
                    "site " + site.name()
                            + " is a standby, whose tables follow the primary's. Give --as for a copy under another name, or --seed to fill it.");
        }
    }

    RestorePlan plan(Archive archive) throws IOException {
        requireFittingRole();
        if (record.isEmpty()) {
            // Fingerprints need functions of Duet's.
            notes.add("Duet is not installed in site " + site.name()
                    + ", so an interrupted restore starts over. After duet init it would resume.");
        }
        Moment moment = Moment.of(archive, order.at(), order.point());
        moment.point().flatMap(RestorePoint::caveat).ifPresent(notes::add);
        List<Archived> chosen = choose(moment);
        if (order.as() != null && chosen.stream().anyMatch(table -> table.name().equals(TableName.LARGE_OBJECTS))) {
            throw Problem.USAGE.error("large objects cannot be restored under another name");
        }
        moment.requireChunks(chosen);
        Optional<SchemaImage> schema =
                order.tables().isEmpty() && order.as() == null ? schemaOf(moment) : Optional.empty();
        if (chosen.isEmpty() && (schema.isEmpty() || order.schema() != null)) {
            throw Problem.FAILED.error("the archive has no such tables for that time. See: duet archive list");
        }
        return new RestorePlan(
                site.sessions().call(session -> steps(session, chosen)),
                record,
                schema,
                order.seed(),
                order.archivesReplaced() && record.isPresent() && !isStandby(),
                notes);
    }

    private List<Archived> choose(Moment moment) throws IOException {
        if (order.tables().isEmpty()) {
            return moment.tables(
                    table -> (order.schema() == null || table.schema().equals(order.schema()))
                            && (!order.seed() || site.config().tables().matches(table)));
        }
        return new Partitions(site, moment, order, notes::add).choose();
    }

    private Optional<SchemaImage> schemaOf(Moment moment) throws IOException {
        Optional<SchemaImage> image = moment.schema().map(SchemaImage::parse);
        if (image.isEmpty()) {
            notes.add("the archive has no schema yet, so only tables are restored");
        }
        String schema = order.schema();
        return schema == null ? image : image.map(whole -> whole.only(schema));
    }

    private List<RestorePlan.Step> steps(Session session, List<Archived> chosen) {
        chosen.forEach(table -> requireFit(session, table));
        List<Archived> targets = chosen.stream()
                .map(table -> order.as() == null
                        ? table
                        : new Archived(
                                table.version(),
                                new Renaming(withPresentAccess(session, table.table()), order.targetOf(table.name()))
                                        .apply()))
                .toList();
        Map<TableName, Located> existing = Located.find(
                session, targets.stream().flatMap(RestorePlanner::namesIn).toList());
        if (order.as() != null) {
            refuseOwnNames(session, chosen, targets, existing.values());
        }
        return Streams.zip(
                        chosen.stream(),
                        targets.stream(),
                        (table, target) -> new RestorePlan.Step(
                                table.name(), target, namesIn(target).anyMatch(existing::containsKey)))
                .toList();
    }

    /** A copy must not let anybody read what the original no longer does. */
    private TableDump withPresentAccess(Session session, TableDump table) {
        session.begin();
        PresentAccess present = new PresentAccess(session, List.of(table.shape()));
        Shape shape = present.keptForCopyIn(order.targetOf(table.name()).schema());
        session.rollback();
        notes.addAll(present.notes());
        return new TableDump(shape, table.parts(), table.oid());
    }

    static void requireEncoding(Session session, Archived table) {
        String encoding = table.encoding();
        if (!encoding.equals(session.server().encoding())) {
            throw Problem.REFUSED.error(
                    table.name(),
                    "it was archived in encoding " + encoding + ", and " + session.label() + " has "
                            + session.server().encoding());
        }
    }

    private void requireFit(Session session, Archived table) {
        requireEncoding(session, table);
        if (order.seed()
                && table.folder().version().epoch() > record.orElseThrow().epoch()) {
            throw Problem.REFUSED.error(
                    table.name(),
                    "its version " + table.folder().version() + " is of a later epoch than site " + site.name()
                            + ", which would then never take a newer one");
        }
    }

    /** A copy must not take the place of its original, nor of anything else that a standby holds for the primary. */
    private void refuseOwnNames(
            Session session, List<Archived> chosen, List<Archived> targets, Collection<Located> existing) {
        Set<TableName> names = Stream.concat(
                        targets.stream().map(Archived::name), existing.stream().map(Located::root))
                .collect(toCollection(TreeSet::new));
        if (chosen.stream().map(Archived::name).anyMatch(names::contains)) {
            throw Problem.USAGE.error("--as must give another name than the original's");
        }
        if (isStandby()) {
            for (LedgerEntry entry : Ledger.newest(session, names).values()) {
                if (!entry.dropped()) {
                    throw Problem.USAGE.error(
                            entry.table(),
                            "site " + site.name() + " holds it for the primary. Give --as another name.");
                }
            }
        }
    }

    private boolean isStandby() {
        return record.filter(found -> found.role() != SiteRecord.Role.PRIMARY).isPresent();
    }

    private static Stream<TableName> namesIn(Archived table) {
        return table.table().shape().relations().stream().map(Relation::name);
    }
}
