package duet.operations.check;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.Problem;
import duet.sites.Site;
import duet.warehouse.Session;
import duet.warehouse.dialect.Dialect;
import java.util.Optional;
import java.util.function.Consumer;

/** What follows from the major versions of a primary and a standby. Only a newer PostgreSQL can hold all that another has. */
public record Releases(Site primary, Site standby) {
    /** Says how they stand, or throws unless the standby can hold whatever the primary may come to have. */
    public String judge() {
        Dialect from = dialectOf(primary);
        Dialect to = dialectOf(standby);
        if (from.describe().equals(to.describe())) {
            return "the same";
        }
        if (from.precedes(to)) {
            return both(from, to) + ". A switchover to " + standby.name() + " is an upgrade, which closes the way back";
        }
        throw Problem.REFUSED.error(
                closedWayBack().orElseGet(() -> both(from, to) + ". Run the same engine and major version in both"));
    }

    /** Says so if the standby's release is older than the primary's, and returns that. */
    @CanIgnoreReturnValue
    public Optional<String> warn(Consumer<String> say) {
        Optional<String> closed = closedWayBack();
        closed.ifPresent(warning -> say.accept("A major upgrade: " + warning + "."));
        return closed;
    }

    private Optional<String> closedWayBack() {
        Dialect from = dialectOf(primary);
        Dialect to = dialectOf(standby);
        return to.precedes(from)
                ? Optional.of(both(from, to) + ". With " + primary.name() + " as the primary, the way back to "
                        + standby.name()
                        + " is closed to whatever needs the newer release: such tables, grants and functions fail there by name. Upgrade site "
                        + standby.name())
                : Optional.empty();
    }

    private String both(Dialect from, Dialect to) {
        return "site " + primary.name() + " runs " + from.describe() + ", and site " + standby.name() + " "
                + to.describe();
    }

    private static Dialect dialectOf(Site site) {
        return site.sessions().call(Session::server).dialect();
    }
}
