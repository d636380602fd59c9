package duet.warehouse.site;

import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.base.Ascii;
import duet.model.Problem;
import duet.warehouse.Session;
import java.util.Optional;

/** A site's own word on what it is. */
public record SiteRecord(String name, Role role, long epoch) {
    /** The layout of the duet schema that this release works with. */
    public static final int FORMAT = 1;

    /** Stored in lower case. */
    public enum Role {
        PRIMARY,
        STANDBY;

        @JsonValue
        @Override
        public String toString() {
            return Ascii.toLowerCase(name());
        }
    }

    /** Empty if Duet is not installed. */
    public static Optional<SiteRecord> find(Session session, String configuredName) {
        boolean installed = session.one("select to_regclass('duet.site') is not null", row -> row.getBoolean(1));
        return installed ? Optional.of(read(session, configuredName)) : Optional.empty();
    }

    public static SiteRecord read(Session session, String configuredName) {
        SiteRecord site = session.one("select name, role, epoch, format from duet.site", row -> {
            if (row.getInt(4) != FORMAT) {
                throw Problem.USAGE.error(session.label() + " was set up by a later release of Duet");
            }
            return new SiteRecord(row.getString(1), Role.valueOf(Ascii.toUpperCase(row.getString(2))), row.getLong(3));
        });
        if (!site.name.equals(configuredName)) {
            throw Problem.USAGE.error("the database configured as site " + configuredName + " is site " + site.name);
        }
        return site;
    }

    /** Keeps the site a standby of this epoch until the transaction ends, or throws. Promotion needs the lock too. */
    public static void holdAsStandby(Session session, String name, long epoch) {
        session.execute("lock duet.site in row share mode");
        read(session, name).requireStandbyOf(epoch);
    }

    public void requireStandbyOf(long wantedEpoch) {
        if (role != Role.STANDBY || epoch != wantedEpoch) {
            Problem problem = epoch < wantedEpoch ? Problem.UNAVAILABLE : Problem.REFUSED;
            throw problem.error("site " + name + " is a " + role + " of epoch " + epoch + ", not a standby of epoch "
                    + wantedEpoch);
        }
    }
}
