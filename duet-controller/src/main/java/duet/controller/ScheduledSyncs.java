package duet.controller;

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
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
    private final Clock clock;
    private final Set<String> lacking = ConcurrentHashMap.newKeySet();
    private final Map<String, Instant> lastSyncBegan = new ConcurrentHashMap<>();

    ScheduledSyncs(Config config, Roles roles, StateDatabase state) {
        this.config = config;
        this.roles = roles;
        timetable = new Timetable(state);
        notices = new Notices(state);
        backlog = new Backlog(state);
        clock = state.clock();
    }

    /** A load found a role, a type or the like missing. */
    void syncSchemaSoon(String standby) {
        lacking.add(standby);
    }

    void syncSchemaIfDue(Site standby) {
        String chore = "sync-schema " + standby.name();
        if (!lacking.remove(standby.name()) && !isDue(chore, config.schedule().syncSchema())) {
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

        if (isDue("reconcile", config.schedule().reconcile())) {
            timetable.ran("reconcile");
            List<Finding> findings = new ArrayList<>();
            for (Site standby : roles.standbys()) {
                try (Job job = standby.newJob()) {

                    findings.addAll(Comparison.ofFingerprints(roles.towards(standby))
                            .guardedBy(roles.primary().guardFor(job))
                            .ofAll(config.tables(), percent -> {}));
                } catch (DuetException e) {
                    LOG.warn("could not reconcile {}: {}", standby.name(), e.getMessage());
                }
            }
            LOG.info(
                    "reconcile enqueued {}",
                    Units.count(
                            Repairs.enqueue(roles.primary(), findings, RequestQueue.UNATTENDED)
                                    .size(),
                            "table"));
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
