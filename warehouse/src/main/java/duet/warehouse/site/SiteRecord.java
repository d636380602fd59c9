package duet.warehouse.site;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import duet.model.Problem;
import duet.warehouse.Session;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A site's own word on what it is.
 *
 * @param ledEpoch the last epoch in which it was the primary, or 0
 * @param upstream the primary that it follows. On a primary: the one that it replaced, until that has rejoined.
 * @param successor the site that a switchover is handing its role to
 */
public record SiteRecord(
        String name,
        Role role,
        long epoch,
        long ledEpoch,
        @Nullable String upstream,
        @Nullable String successor) {
    /** Stored in lower case. */
    public enum Role {
        PRIMARY,
        STANDBY,
        /** A former primary. It takes neither writes nor loads until it rejoins. */
        FENCED;

        @JsonValue
        @Override
        public String toString() {
            return Ascii.toLowerCase(name());
        }
    }

    /** Empty if Duet is not installed. */
    public static Optional<SiteRecord> find(Session session, String configuredName) {
        return SiteSchema.isPresent(session) ? Optional.of(read(session, configuredName)) : Optional.empty();
    }

    public static SiteRecord read(Session session, String configuredName) {
        return readLater(session, configuredName).get();
    }

    /** Asks along with the next statement. */
    public static Supplier<SiteRecord> readLater(Session session, String configuredName) {
        return readLater(session, configuredName, 1);
    }

    private static Supplier<SiteRecord> readLater(Session session, String configuredName, int leastFormat) {
        Supplier<List<SiteRecord>> rows = session.later(
                "select name, role, epoch, format, led_epoch, upstream, successor from duet.site", row -> {
                    if (row.getInt(4) > SiteSchema.FORMAT) {
                        throw Problem.USAGE.error(session.label() + " was set up by a later release of Duet");
                    }
                    if (row.getInt(4) < leastFormat) {
                        throw Problem.UNAVAILABLE.error(session.label() + " waits for the upgrade of its duet schema");
                    }
                    if (!row.getString(1).equals(configuredName)) {
                        throw Problem.USAGE.error(
                                "the database configured as site " + configuredName + " is site " + row.getString(1));
                    }
                    return new SiteRecord(
                            row.getString(1),
                            Role.valueOf(Ascii.toUpperCase(row.getString(2))),
                            row.getLong(3),
                            row.getLong(5),
                            row.getString(6),
                            row.getString(7));
                });
        return () -> requireNonNull(Iterables.getOnlyElement(rows.get()));
    }

    /** Keeps the site a standby of this epoch until the transaction ends, or throws. Promotion needs the lock too. */
    public static void holdAsStandby(Session session, String name, long epoch) {
        hold(session, name).requireStandbyOf(epoch);
    }

    /** Keeps the site as it is until the transaction ends. */
    public static SiteRecord hold(Session session, String name) {
        session.execute("lock duet.site in row share mode");
        return read(session, name);
    }

    /** As {@link #holdAsStandby}, for work that needs this release's schema. */
    public static void holdForLoad(Session session, String name, long epoch) {
        session.defer("lock duet.site in row share mode");
        readLater(session, name, SiteSchema.FORMAT).get().requireStandbyOf(epoch);
    }

    public void requireStandbyOf(long wantedEpoch) {
        if (role != Role.STANDBY || epoch != wantedEpoch) {
            Problem problem = epoch < wantedEpoch || role == Role.FENCED ? Problem.UNAVAILABLE : Problem.REFUSED;
            throw problem.error(describe() + ", not a standby of epoch " + wantedEpoch);
        }
    }

    /** Has the primary stop counting a site as a former primary. */
    public static void forgetUpstream(Session primary, String site) {
        if (primary.one(
                "select coalesce(role = 'primary' and upstream = ?, false) from duet.site",
                row -> row.getBoolean(1),
                site)) {
            primary.update("update duet.site set upstream = null where role = 'primary' and upstream = ?", site);
        }
    }

    public String describe() {
        return "site " + name + " is a " + (role == Role.FENCED ? "fenced primary" : role) + " of epoch "
                + (role == Role.FENCED ? ledEpoch : epoch);
    }

    /** Whether it can take loads from this primary with nobody's consent, since it has no rows of its own. */
    public boolean canFollow(String primary) {
        return role == Role.STANDBY && (successor == null || successor.equals(primary));
    }

    public boolean isDemotedFor(String site) {
        return role == Role.STANDBY && site.equals(successor);
    }

    public SiteRecord as(Role newRole, long newEpoch, @Nullable String newUpstream) {
        return new SiteRecord(
                name, newRole, newEpoch, newRole == Role.PRIMARY ? newEpoch : ledEpoch, newUpstream, null);
    }

    public SiteRecord handingOver(Role newRole, @Nullable String newSuccessor) {
        return new SiteRecord(name, newRole, epoch, ledEpoch, upstream, newSuccessor);
    }
}
