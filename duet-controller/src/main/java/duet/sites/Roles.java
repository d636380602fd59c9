package duet.sites;

import java.util.List;

/**
 * The sites' roles as of one epoch.
 *
 * @param former earlier primaries that have not rejoined. Nothing is sent to them.
 */
public record Roles(Site primary, long epoch, List<Site> standbys, List<Site> former) {
    public Roles(Site primary, long epoch, List<Site> standbys) {
        this(primary, epoch, standbys, List.of());
    }

    public Roles towards(Site standby) {
        return new Roles(primary, epoch, List.of(standby));
    }
}
