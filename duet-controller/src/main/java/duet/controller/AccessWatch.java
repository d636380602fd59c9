package duet.controller;

import com.google.common.collect.Lists;
import duet.config.Drops;
import duet.model.Problem;
import duet.model.Units;
import duet.sites.Roles;
import duet.sites.SchemaCarrier;
import duet.sites.Site;
import duet.state.Notices;
import duet.state.StateDatabase;
import duet.state.Topic;
import duet.warehouse.schema.SchemaReport;
import duet.warehouse.schema.SchemaSync;
import duet.warehouse.schema.SyncOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries changes of access to one standby, and follows the primary's drops and renames. */
final class AccessWatch implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(AccessWatch.class);

    private final Drops drops;
    private final Roles roles;
    private final Site standby;
    private final Notices notices;
    private final SchemaSync sync = new SchemaSync();

    AccessWatch(Drops drops, Roles roles, Site standby, StateDatabase state) {
        this.drops = drops;
        this.roles = roles;
        this.standby = standby;
        notices = new Notices(state);
    }

    /** Throws while something cannot be carried, which keeps it in the status. */
    @Override
    public void run() {
        SchemaReport report =
                SchemaCarrier.carry(drops, roles, standby, sync::access, SyncOptions.Occasion.ROUTINE, false);
        report.applied().forEach(change -> LOG.info("{}: {}", standby.name(), change));
        if (report.held().isEmpty()) {
            notices.withdraw(Topic.DROPS.about(standby.name()));
        } else {
            notices.post(Topic.DROPS.about(standby.name()), SchemaReport.describeHeld(report.held()));
        }
        if (!report.failed().isEmpty()) {
            throw Problem.FAILED.error(
                    "could not apply " + Units.some(Lists.transform(report.failed(), SchemaReport.Failure::object))
                            + ". See: duet sync-schema");
        }
    }
}
