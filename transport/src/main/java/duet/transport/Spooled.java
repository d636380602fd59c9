package duet.transport;

import static java.util.Comparator.comparing;

import duet.model.DuetException;
import duet.model.Folder;
import duet.model.Manifest;
import duet.model.Piece;
import duet.model.Problem;
import duet.model.Slice;
import duet.transport.host.ChunkLists;
import duet.transport.host.SpoolCalls;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads what a site's spools hold of versions. */
public final class Spooled {
    private static final Logger LOG = LoggerFactory.getLogger(Spooled.class);

    private Spooled() {}

    /** The files that these versions wrote on their own site, a page at a time. */
    public static Iterable<List<Slice>> pages(Job job, Agents source, List<Manifest> versions) {
        return Piece.pages(
                versions.stream().flatMap(Manifest::fresh).toList(),
                list -> job.call(source, list.host(), new ChunkLists.ReadList(list.list(), null))
                        .slices());
    }

    /** The sealed versions of an epoch, oldest first. */
    public static List<Folder> sealed(Job job, Agents site, String coordinator, long epoch) {
        return job.call(site, coordinator, new SpoolCalls.ListSpool()).contents().manifests().stream()
                .filter(folder -> folder.version().epoch() == epoch)
                .distinct()
                .sorted(comparing(Folder::version))
                .toList();
    }

    /** Empty if it was never finished, is damaged, or has been removed meanwhile. */
    public static Optional<Manifest> manifest(Job job, Agents site, String coordinator, Folder folder) {
        try {
            return Optional.of(job.callAside(site, coordinator, new SpoolCalls.ReadManifest(folder)));
        } catch (DuetException e) {
            if (e.problem() == Problem.UNAVAILABLE) {
                throw e;
            }
            LOG.warn(
                    "version {} in the spool of site {} is passed over: {}",
                    folder.version(),
                    site.site(),
                    e.getMessage());
            return Optional.empty();
        }
    }
}
