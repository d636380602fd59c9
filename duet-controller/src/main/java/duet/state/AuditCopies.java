package duet.state;

import com.google.common.collect.Sets;
import duet.model.Deed;
import duet.sites.Site;
import duet.warehouse.site.SiteAudit;
import java.util.Set;

/** Gives the state database and a site each other's changes of role and restores, so that either can be lost. */
public final class AuditCopies {
    private AuditCopies() {}

    public static void level(Site site, Audit audit) {
        Set<Deed> there = Set.copyOf(site.sessions().call(SiteAudit::read));
        Sets.difference(there, Set.copyOf(audit.lasting())).forEach(deed -> audit.add(deed, true));
        Sets.difference(Set.copyOf(audit.lasting()), there)
                .forEach(deed -> site.sessions().run(session -> SiteAudit.add(session, deed)));
    }
}
