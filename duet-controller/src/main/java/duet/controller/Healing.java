package duet.controller;

import duet.model.TableName;
import duet.model.Units;
import duet.sites.Site;
import duet.sites.roles.Following;
import duet.warehouse.site.Ledger;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has those of a standby's tables copied again that release 0.2.0 delivered, since it could miss a write. */
final class Healing implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(Healing.class);

    private final Site primary;
    private final Site standby;
    private final Set<TableName> requested = new HashSet<>();

    Healing(Site primary, Site standby) {
        this.primary = primary;
        this.standby = standby;
    }

    /** It is repeated, because such versions may still arrive from the spool or an archive. */
    @Override
    public void run() {
        List<TableName> tables = standby.sessions().call(Ledger::inDoubt).stream()
                .filter(table -> !requested.contains(table))
                .toList();
        if (!tables.isEmpty()) {
            LOG.info(
                    "{}: copying {} again, which an earlier release delivered",
                    standby.name(),
                    Units.count(tables.size(), "table"));
            Following.requestAgain(primary, tables);
            requested.addAll(tables);
        }
    }
}
