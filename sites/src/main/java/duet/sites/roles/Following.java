package duet.sites.roles;

import com.google.common.collect.Maps;
import duet.model.Problem;
import duet.model.Request;
import duet.model.TableName;
import duet.sites.Roles;
import duet.sites.Site;
import duet.warehouse.Located;
import duet.warehouse.site.Carried;
import duet.warehouse.site.Kinship;
import duet.warehouse.site.Ledger;
import duet.warehouse.site.LedgerEntry;
import duet.warehouse.site.RequestQueue;
import duet.warehouse.site.RoleChange;
import duet.warehouse.site.SiteRecord;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Makes a site a standby of the present primary. */
public final class Following {
    private Following() {}

    /** For a site that holds nothing that would be lost. Does nothing if it follows already. */
    public static void start(Roles roles, Site site) {
        start(roles, site, record -> record.canFollow(roles.primary().name()));
    }

    public static void start(Roles roles, Site site, Predicate<SiteRecord> allowed) {
        Map<TableName, LedgerEntry> ofPrimary = roles.primary().sessions().call(Kinship::ledgerOf);
        site.sessions().run(session -> {
            if (follows(SiteRecord.read(session, site.name()), roles)) {
                return;
            }
            RoleChange change = RoleChange.begin(session, site.name());
            SiteRecord before = change.before();
            if (follows(before, roles)) {
                session.rollback();
                return;
            }
            if (before.epoch() > roles.epoch() || !allowed.test(before)) {
                throw Problem.REFUSED.error(before.describe() + ", and cannot follow site "
                        + roles.primary().name());
            }
            Map<TableName, LedgerEntry> own = Kinship.ledgerOf(session);
            Map<TableName, LedgerEntry> shared = Kinship.restate(ofPrimary, before, own, roles.epoch());
            if (before.ledEpoch() != before.epoch() && before.role() == SiteRecord.Role.STANDBY) {
                requestMissed(roles, site, Maps.filterKeys(ofPrimary, table -> !shared.containsKey(table)), own);
            }
            Map<TableName, Located> origins =
                    roles.primary().sessions().call(primary -> Located.find(primary, shared.keySet()));
            Ledger.add(
                    session,
                    shared.values().stream()
                            .map(entry -> entry.withOrigin(Optional.ofNullable(origins.get(entry.table()))
                                    .map(Located::oid)
                                    .orElse(null)))
                            .toList());
            Carried.inherit(session, roles.primary().sessions().call(Carried::all), ofPrimary.keySet());
            RequestQueue.clear(session);
            change.commit(
                    before.as(
                            SiteRecord.Role.STANDBY,
                            roles.epoch(),
                            roles.primary().name()),
                    site.config().readOnly());
        });
    }

    public static boolean follows(SiteRecord site, Roles roles) {
        return site.role() == SiteRecord.Role.STANDBY && site.epoch() == roles.epoch();
    }

    /** The requests for what reached the new primary, but not this standby, went down with the old one. */
    private static void requestMissed(
            Roles roles, Site site, Map<TableName, LedgerEntry> ofPrimary, Map<TableName, LedgerEntry> own) {
        requestAgain(
                roles.primary(),
                ofPrimary.values().stream()
                        .filter(entry -> site.config().tables().matches(entry.table()))
                        .filter(entry -> {
                            LedgerEntry held = own.get(entry.table());
                            return held == null || entry.version().isAfter(held.version());
                        })
                        .map(LedgerEntry::table)
                        .toList());
    }

    /** Enqueues those of the tables that exist. */
    public static void requestAgain(Site primary, List<TableName> tables) {
        primary.sessions()
                .run(session -> RequestQueue.add(
                        session,
                        Located.find(session, tables).keySet().stream()
                                .map(List::of)
                                .toList(),
                        RequestQueue.UNATTENDED,
                        Request.LOW_PRIORITY,
                        false));
    }
}
