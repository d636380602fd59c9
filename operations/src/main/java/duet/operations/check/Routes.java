package duet.operations.check;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import duet.archive.host.SideBySide;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Topology;
import duet.model.Units;
import duet.sites.Site;
import duet.transport.Job;
import duet.transport.Transfer;
import duet.warehouse.Topologies;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Tries each pair of hosts that a slice could pass between, whichever mirrors are acting. */
public final class Routes {
    private static final int TRIES = 3;

    private Routes() {}

    /** Says how many there are, or throws with the ones that fail. */
    public static String probe(Site from, Site to) {
        SetMultimap<Integer, String> sources = from.sessions().call(Topologies::possibleHosts);
        SetMultimap<Integer, String> targets = to.sessions().call(Topologies::possibleHosts);
        Topology target = to.topology();
        Set<List<String>> links = sources.keySet().stream()
                .flatMap(segment ->
                        Sets.cartesianProduct(sources.get(segment), targets.get(target.segmentFor(segment))).stream())
                .collect(toSet());
        Queue<String> failures = new ConcurrentLinkedQueue<>();
        SideBySide.run(
                links,
                link -> tryRoute(from, link.get(0), to, link.get(1), TRIES)
                        .ifPresent(why -> failures.add(link.get(0) + " to " + link.get(1) + " (" + why + ")")));
        if (!failures.isEmpty()) {
            throw Problem.UNAVAILABLE.error(
                    failures.size() + " of " + Units.count(links.size(), "route") + " failed: " + Units.some(failures));
        }
        return Units.count(links.size(), "route");
    }

    /** A controller may sweep the probe's pipe away. */
    private static Optional<String> tryRoute(Site from, String fromHost, Site to, String toHost, int tries) {
        try (Job job = from.newProbe()) {
            Transfer.probe(job, from.agents(), fromHost, to.agents(), toHost);
            return Optional.empty();
        } catch (DuetException e) {
            return tries == 1 ? Optional.of(e.getMessage()) : tryRoute(from, fromHost, to, toHost, tries - 1);
        }
    }
}
