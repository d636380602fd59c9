package duet.controller;

import duet.config.Policies;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.TableDump;
import duet.model.TableName;
import duet.model.Units;
import duet.sites.Site;
import duet.warehouse.site.LedgerEntry;
import java.util.Map;

/** Keeps a version from a standby if one of its tables has lost more rows than its policy allows. */
final class ShrinkGuard {
    private ShrinkGuard() {}

    static void check(Policies policies, Site standby, Manifest version, Map<TableName, LedgerEntry> ledger) {
        for (TableDump table : version.tables()) {
            LedgerEntry held = ledger.get(table.name());
            int percent =
                    policies.setting(table.name(), Policies.Policy::maxShrink).orElse(100);
            if (held != null && 100 * (held.rows() - table.rows()) > percent * held.rows()) {
                throw Problem.HELD.error(
                        table.name(),
                        "version " + version.version() + " has " + Units.count(table.rows(), "row")
                                + ", and site " + standby.name() + " keeps version " + held.version() + " with "
                                + Units.count(held.rows())
                                + ": it shrank by more than " + percent + "%");
            }
        }
    }
}
