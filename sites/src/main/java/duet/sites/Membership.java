package duet.sites;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.config.SiteConfig;
import duet.model.InstallationId;
import duet.model.Problem;
import duet.warehouse.SessionPool;
import duet.warehouse.site.SiteOwner;
import duet.warehouse.site.SiteRecord;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Holds a configuration's sites to one installation: that of the first to be admitted with an id. */
public final class Membership {
    private final List<String> databases;
    private @Nullable String id;
    private String witness = "";

    Membership(List<String> databases) {
        this.databases = databases;
    }

    /** Without an id until a site has shown one. */
    public synchronized InstallationId identity() {
        return new InstallationId(id, databases);
    }

    /** Throws unless the site is the very database that joined this installation. */
    @CanIgnoreReturnValue
    synchronized SiteRecord admit(SiteConfig site, Standing standing) {
        SiteOwner owner = standing.owner();
        if (owner == null) {
            return standing.record();
        }
        if (!owner.database().equals(site.database().name())) {
            throw Problem.USAGE.error("site " + site.name() + " was set up as database " + owner.database()
                    + ", and is now " + site.database().name()
                    + ". If that is a copy, drop its schema duet. If it was renamed, run: duet init --adopt");
        }
        if (id == null) {
            id = owner.installation();
            witness = site.name();
        } else if (!id.equals(owner.installation())) {
            throw Problem.USAGE.error("site " + site.name() + " belongs to another installation ("
                    + owner.installation() + ") than site " + witness + " (" + id
                    + "). Correct their databases in the configuration. To make them one, run: duet init --adopt");
        }
        return standing.record();
    }

    /** Whom a site works for. Without Duet, it has only its database's name to go by. */
    InstallationId of(SiteConfig site, SessionPool sessions) {
        Optional<Standing> standing = Standing.find(sessions, site.name());
        standing.ifPresent(found -> admit(site, found));
        return standing.isPresent()
                ? identity()
                : new InstallationId(null, List.of(site.database().name()));
    }
}
