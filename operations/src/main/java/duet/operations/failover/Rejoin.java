package duet.operations.failover;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Joiner;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import duet.config.Config;
import duet.model.Json;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import duet.model.VersionId;
import duet.operations.check.Releases;
import duet.operations.restore.Rescue;
import duet.sites.Roles;
import duet.sites.SchemaCarrier;
import duet.sites.Site;
import duet.sites.compare.Comparison;
import duet.sites.compare.Finding;
import duet.sites.roles.Fence;
import duet.sites.roles.Following;
import duet.state.StateDatabase;
import duet.warehouse.UserTables;
import duet.warehouse.schema.Keepsakes;
import duet.warehouse.schema.Renames;
import duet.warehouse.schema.SyncOptions;
import duet.warehouse.site.Kinship;
import duet.warehouse.site.LedgerEntry;
import duet.warehouse.site.Outstanding;
import duet.warehouse.site.Promotion;
import duet.warehouse.site.RequestQueue;
import duet.warehouse.site.SiteRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Brings a former primary back as a standby, copying only the tables that differ. */
public final class Rejoin {
    private static final int TABLES_PER_DUMP = 50;

    private final Config config;
    private final Roles roles;
    private final Site site;
    private final Consumer<String> say;

    /**
     * What there is to do.
     *
     * @param toCopy the tables that the site will get from the primary
     * @param toOverwrite those of them in which it may have rows that never left it
     * @param onlyThere the tables that the primary lacks. They are archived and kept.
     * @param stranded the requests in its queue that the primary never got
     * @param access the changes of its roles, owners, grants and policies
     * @param toRename the tables whose rename the primary never got, with the names that they get back
     */
    public record Plan(
            String site,
            String primary,
            int same,
            List<TableName> toCopy,
            List<TableName> toOverwrite,
            List<TableName> onlyThere,
            List<Stranded> stranded,
            List<String> access,
            Map<TableName, TableName> toRename) {}

    /** A request that went down with the site. */
    public record Stranded(TableName table, @Nullable String run, Instant enqueuedAt) {}

    /** The rows of a table as the site had them, in every archive. */
    public record Saved(TableName table, VersionId version, Instant snapshotAt, long rows) {}

    /** What was done. */
    public record Outcome(Plan plan, List<Saved> archived, List<TableName> copied, List<String> access) {}

    public Rejoin(Config config, Roles roles, Site site, Consumer<String> say) {
        this.config = config;
        this.site = site;
        this.say = say;
        this.roles = roles;
        if (site.equals(roles.primary())) {
            throw Problem.USAGE.error("site " + site.name() + " is the primary");
        }
    }

    /** Stops its writers, so that a plan stays true. */
    public void fence() {
        if (!site.record().canFollow(roles.primary().name())) {
            Fence.raise(roles, site);
        }
    }

    public Plan plan() {
        new Releases(roles.primary(), site).warn(say);
        SiteRecord record = site.record();
        boolean follows = Following.follows(record, roles);
        Map<TableName, LedgerEntry> received = roles.primary().sessions().call(Kinship::ledgerOf);
        Map<TableName, LedgerEntry> own = site.sessions().call(Kinship::ledgerOf);
        Map<TableName, LedgerEntry> shared = follows ? own : Kinship.restate(received, record, own, roles.epoch());
        // Any table of the primary's may be enqueued later, so the patterns do not limit what is at stake.
        List<Finding> findings =
                Comparison.ofFingerprints(roles.towards(site)).assuming(shared).ofAll(table -> true, percent -> {});
        Set<TableName> safe = findings.stream()
                .filter(finding -> record.canFollow(roles.primary().name())
                        || finding.kind() == Finding.Kind.SAME
                        || finding.kind() == Finding.Kind.MISSING
                        || (finding.kind() == Finding.Kind.BEHIND && shared.containsKey(finding.table())))
                .map(Finding::table)
                .collect(toSet());
        Set<TableName> present = site.sessions().call(UserTables::list);
        Set<TableName> toCopy = new LinkedHashSet<>(tables(
                findings,
                finding -> finding.needsCopy()
                        && (config.tables().matches(finding.table()) || shared.containsKey(finding.table()))));
        return new Plan(
                site.name(),
                roles.primary().name(),
                tables(findings, finding -> finding.kind() == Finding.Kind.SAME).size(),
                List.copyOf(toCopy),
                tables(
                        findings,
                        finding -> finding.needsCopy()
                                && !safe.contains(finding.table())
                                && present.contains(finding.table())),
                tables(findings, finding -> finding.kind() == Finding.Kind.ONLY_ON_STANDBY),
                stranded(received, Sets.intersection(present, safe)),
                AccessPreview.of(
                        config.drops(),
                        roles,
                        site,
                        follows ? SyncOptions.Occasion.ROUTINE : SyncOptions.Occasion.REJOIN,
                        findings.stream()
                                .filter(finding -> toCopy.contains(finding.table()))
                                .toList()),
                takeBackRenames(tables(findings, finding -> finding.kind() == Finding.Kind.MISSING), true));
    }

    /** Its queue also has requests that had arrived, and that nobody had pruned yet. */
    private List<Stranded> stranded(Map<TableName, LedgerEntry> received, Set<TableName> unchanged) {
        // A request can commit after a snapshot that is later than itself. The failover knew of those.
        Set<List<?>> reported =
                roles.primary().sessions().call(session -> Promotion.find(session, roles.epoch())).stream()
                        .filter(promotion -> !promotion.planned())
                        .flatMap(promotion -> Json.read(promotion.report(), LossReport.class).stale().stream())
                        .<List<?>>flatMap(table -> table.runs().stream().map(run -> List.of(table.table(), run)))
                        .collect(toSet());
        return site.sessions().call(Outstanding::queuedRoots).stream()
                .filter(request -> !unchanged.contains(request.table()) && !RequestQueue.isUnattended(request.run()))
                .filter(request -> !request.isMetBy(received.get(request.table()))
                        || reported.contains(Arrays.asList(request.table(), request.run())))
                .map(request -> new Stranded(request.table(), request.run(), request.enqueuedAt()))
                .toList();
    }

    /** Returns once the site holds the primary's tables. */
    public Outcome run(Plan plan, boolean archive, StateDatabase state, Duration timeout) {
        Instant deadline = Instant.now().plus(timeout);
        List<Saved> saved = new ArrayList<>();
        // A table that the primary lacks is kept for now, but ETL may create it there again, or a switchover drop it.
        List<TableName> atStake = Stream.concat(
                        plan.toOverwrite().stream(),
                        site.record().canFollow(roles.primary().name()) ? Stream.empty() : plan.onlyThere().stream())
                .toList();
        if (archive && !atStake.isEmpty()) {
            if (config.archives().byName().isEmpty()) {
                throw Problem.USAGE.error("there is no archive to keep the rows of " + Units.some(atStake)
                        + " in. To lose them, give --no-archive");
            }
            say.accept("Archiving " + Units.count(atStake.size(), "table") + " of site " + site.name() + ".");
            Lists.partition(atStake, TABLES_PER_DUMP).forEach(tables -> archive(tables, saved));
        }
        if (!site.record().canFollow(roles.primary().name())) {
            saveDefinitions();
            takeBackRenames(List.copyOf(plan.toRename().values()), false);
        }
        Following.start(roles, site, record -> record.role() != SiteRecord.Role.PRIMARY);
        say.accept("Site " + site.name() + " is a standby. Copying what differs.");
        CatchUp catchUp = new CatchUp(config, roles, site, state, "duet rejoin");
        catchUp.awaitController(deadline);
        boolean whole =
                catchUp.syncSchema(SyncOptions.Occasion.ROUTINE).failed().isEmpty();
        List<Finding> findings = catchUp.compare();
        catchUp.copy(findings, deadline, true);
        if (!whole && !catchUp.syncSchema(SyncOptions.Occasion.ROUTINE).failed().isEmpty()) {
            say.accept("Some objects that are not tables could not be carried. See: duet sync-schema");
        }
        // The controller may have been first with some.
        return new Outcome(
                plan,
                saved,
                catchUp.copied(),
                Stream.concat(plan.access().stream(), catchUp.access().stream())
                        .distinct()
                        .toList());
    }

    private Map<TableName, TableName> takeBackRenames(List<TableName> lacking, boolean dryRun) {
        return site.sessions()
                .call(former ->
                        roles.primary().sessions().call(primary -> Renames.takeBack(former, primary, lacking, dryRun)));
    }

    private void saveDefinitions() {
        List<String> saved = SchemaCarrier.between(
                roles.primary(),
                site,
                (primary, own) -> Keepsakes.save(primary, own, "replaced by the primary's at a rejoin"));
        if (!saved.isEmpty()) {
            say.accept("Site " + site.name() + " has its own form of " + Units.some(saved)
                    + ". That is now in its duet.saved_views.");
        }
    }

    private void archive(List<TableName> tables, List<Saved> saved) {
        List<Manifest> versions = Rescue.file(config.archives(), site, tables, List.of());
        versions.forEach(version -> saved.add(new Saved(
                version.names().get(0), version.version(), version.source().snapshotAt(), version.rows())));
        // At once, since what follows may fail and a second run would not archive them again.
        say.accept("Archived " + Joiner.on(", ").join(tables) + ". Restore with --at "
                + versions.get(0).source().snapshotAt());
    }

    private static List<TableName> tables(List<Finding> findings, Predicate<Finding> test) {
        return findings.stream().filter(test).map(Finding::table).toList();
    }
}
