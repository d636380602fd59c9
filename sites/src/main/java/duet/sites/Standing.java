package duet.sites;

import duet.warehouse.SessionPool;
import duet.warehouse.site.SiteOwner;
import duet.warehouse.site.SiteRecord;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** All that a site says of itself. One that an earlier release set up has no owner at first. */
public record Standing(SiteRecord record, @Nullable SiteOwner owner) {
    /** Empty if Duet is not installed. */
    static Optional<Standing> find(SessionPool site, String name) {
        return site.call(session -> SiteRecord.find(session, name)
                .map(record -> new Standing(record, SiteOwner.find(session).orElse(null))));
    }
}
