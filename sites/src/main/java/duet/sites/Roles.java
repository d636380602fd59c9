package duet.sites;

import duet.model.Problem;
import java.util.List;
import java.util.stream.Stream;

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

    public List<Site> all() {
        return Stream.of(List.of(primary), standbys, former)
                .flatMap(List::stream)
                .toList();
    }

    public Site standby(String name) {
        return standbys.stream()
                .filter(site -> site.name().equals(name))
                .findFirst()
                .orElseThrow(() -> Problem.UNAVAILABLE.error("site " + name + " is no standby of epoch " + epoch));
    }
}
