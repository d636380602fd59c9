package duet.model;

import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which installation something belongs to. Its sites, state database, spools and archives each record that.
 *
 * @param id null for what has none: a site without Duet, or what an earlier release wrote
 * @param databases the names of its sites' databases, by which an installation that has lost all its sites is known again
 */
public record InstallationId(@Nullable String id, List<String> databases) {
    public static final InstallationId UNKNOWN = new InstallationId(null, List.of());

    /** Whether this may work with something that records this owner. */
    public boolean mayUse(InstallationId owner) {
        return owner.id == null
                || (id == null ? !Collections.disjoint(databases, owner.databases) : id.equals(owner.id));
    }

    /** Throws unless this {@link #mayUse} a spool or an archive. */
    public void require(InstallationId owner, String place) {
        if (!mayUse(owner)) {
            throw owner.refusal(
                    place,
                    "Give each installation its own. To take this one from the other for good, run: duet init --adopt");
        }
    }

    /** Says that a place is this installation's, to somebody of another. */
    public DuetException refusal(String place, String remedy) {
        return Problem.USAGE.error(place + " belongs to another installation (" + id + ", of database "
                + String.join(" and ", databases) + "). " + remedy);
    }
}
