package duet.controller;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import duet.config.Config;
import duet.model.DuetException;
import duet.model.TableName;
import duet.model.Units;
import duet.sites.Roles;
import duet.sites.SchemaCarrier;
import duet.sites.Site;
import duet.sites.compare.ArchiveGaps;
import duet.sites.compare.Comparison;
import duet.sites.compare.Finding;
import duet.sites.compare.Repairs;
import duet.sites.roles.Following;
import duet.state.Backlog;
import duet.state.Notices;
import duet.state.Risks;
import duet.state.StateDatabase;
import duet.state.Subject;
import duet.state.Timetable;
import duet.state.Topic;
import duet.transport.Job;
import duet.warehouse.change.LargeObjects;
import duet.warehouse.schema.SchemaReport;
import duet.warehouse.schema.SchemaSync;
import duet.warehouse.schema.SyncOptions;
import duet.warehouse.site.RequestQueue;
import duet.warehouse.site.SiteClock;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs sync-schema and reconcile when their time has come. */
final class ScheduledSyncs {
    private static final Logger LOG = LoggerFactory.getLogger(ScheduledSyncs.class);

    private final Config config;
    private final Roles roles;
    private final Timetable timetable;
    private final Notices notices;
    private final Backlog backlog;
    private final Risks risks;
    private final Clock clock;
    private final Set<String> lacking = ConcurrentHashMap.newKeySet();
    /** By standby, while a sync leaves something out. Mostly that only waits for a table, so the first tries come soon. */
    private final Map<String, Duration> retryAfter = new ConcurrentHashMap<>();

    private final Map<String, Instant> lastSyncBegan = new ConcurrentHashMap<>();

    ScheduledSyncs(Config config, Roles roles, StateDatabase state) {
        this.config = config;
        this.roles = roles;
        timetable = new Timetable(state);
        notices = new Notices(state);
        backlog = new Backlog(state);
        risks = new Risks(state);
        clock = state.clock();
    }

    /** A load found a role, a type or the like missing. */
    void syncSchemaSoon(String standby) {
        lacking.add(standby);
    }

    /** Whether each standby has had a sync in this term, well or not. One that has not gets it now. */
    boolean hasSyncedSchema() {
        List<String> unsynced = roles.standbys().stream()
                .map(Site::name)
                .filter(standby -> !lastSyncBegan.containsKey(standby))
                .toList();
        lacking.addAll(unsynced);
        return unsynced.isEmpty();
    }

    void syncSchemaIfDue(Site standby) {
        String chore = "sync-schema " + standby.name();
        if (!lacking.remove(standby.name())
                && !isDue(
                        chore,
                        config.schedule()
                                .syncSchema()
                                .map(period ->
                                        Comparators.min(period, retryAfter.getOrDefault(standby.name(), period))))) {
            return;
        }
        // Noted first: a sync that keeps failing must not keep both sites dumping their catalogs.
        timetable.ran(chore);
        Instant began = clock.instant();
        try {
            syncSchema(standby);
        } finally {
            lastSyncBegan.put(standby.name(), began);
        }
    }

    /** How long ago the last sync that has ended, well or not, began. */
    Duration sinceLastSync(String standby) {
        return Duration.between(lastSyncBegan.getOrDefault(standby, Instant.EPOCH), clock.instant());
    }

    private void syncSchema(Site standby) {
        SchemaReport report = SchemaCarrier.carry(
                config.drops(), roles, standby, SchemaSync::run, SyncOptions.Occasion.ROUTINE, false);
        LOG.info(
                "schema sync to {}: {} applied, {} failed",
                standby.name(),
                report.applied().size(),
                report.failed().size());
        if (!report.applied().isEmpty()) {
            backlog.prerequisitesArrived(standby.name());
        }
        if (report.failed().isEmpty()) {
            retryAfter.remove(standby.name());
        } else {
            retryAfter.merge(
                    standby.name(),
                    Duration.ofSeconds(20),
                    (last, first) -> Comparators.min(last.multipliedBy(2), Duration.ofDays(1)));
        }
        show(
                Topic.UNAPPLIED_SCHEMA.about(standby.name()),
                "could not apply",
                Lists.transform(report.failed(), SchemaReport.Failure::object),
                "duet sync-schema");
    }

    /** They belong to no table, so they follow as often as the schema does. */
    void copyLargeObjectsIfDue() {
        String chore = "large objects";
        if (isDue(chore, config.schedule().syncSchema())) {
            timetable.ran(chore);
            if (config.tables().matches(TableName.LARGE_OBJECTS)
                    && Stream.concat(Stream.of(roles.primary()), roles.standbys().stream())
                            .anyMatch(site -> site.sessions().call(LargeObjects::exist))) {
                Following.requestAgain(roles.primary(), List.of(TableName.LARGE_OBJECTS));
            }
        }
    }

    void reconcileIfDue() {

        boolean afterTakeover = notices.has(Topic.TAKEOVER);
        if (afterTakeover || isDue("reconcile", config.schedule().reconcile())) {
            timetable.ran("reconcile");
            List<Finding> findings = new ArrayList<>();
            for (Site standby : roles.standbys()) {
                try (Job job = standby.newJob()) {

                    findings.addAll(Comparison.ofFingerprints(roles.towards(standby))
                            .guardedBy(roles.primary().guardFor(job))
                            .ofAll(config.tables(), percent -> {}));
                } catch (DuetException e) {
                    if (afterTakeover) {
                        repair(findings);
                        throw e;
                    }
                    LOG.warn("could not reconcile {}: {}", standby.name(), e.getMessage());
                }
            }
            LOG.info("reconcile enqueued {}", Units.count(repair(findings).size(), "table"));
            notices.withdraw(Topic.TAKEOVER.subject());
            for (String archive : config.archives().names()) {
                try {
                    ArchiveGaps.ofAll(roles, archive, config.tables()).enqueue(roles.primary());
                } catch (DuetException e) {
                    LOG.warn("could not reconcile {}: {}", archive, e.getMessage());
                }
            }
            show(
                    Topic.ONLY_ON_STANDBY.subject(),
                    "the primary does not have",
                    findings.stream()
                            .filter(finding -> finding.kind() == Finding.Kind.ONLY_ON_STANDBY)
                            .map(Finding::table)
                            .toList(),
                    "duet reconcile --dry-run");
        }
    }

    /** What has only changed on the primary is left to the watch, which knows when to copy it. */
    private List<UUID> repair(List<Finding> findings) {
        if (config.schedule().watch().isEmpty()) {
            return Repairs.enqueue(roles.primary(), findings, RequestQueue.UNATTENDED);
        }
        risks.doubt(
                findings.stream()
                        .filter(finding -> finding.kind() == Finding.Kind.BEHIND)
                        .map(Finding::table)
                        .toList(),
                roles.primary().sessions().call(SiteClock::now));
        return Repairs.enqueue(
                roles.primary(), findings.stream().filter(Finding::isDamage).toList(), RequestQueue.WATCHED);
    }

    private boolean isDue(String chore, Optional<Duration> period) {
        return period.isPresent() && timetable.isDue(chore, period.get());
    }

    private void show(Subject subject, String lead, List<?> things, String command) {
        if (things.isEmpty()) {
            notices.withdraw(subject);
        } else {
            notices.post(subject, lead + " " + Units.some(things) + ". See: " + command);
        }
    }
}
