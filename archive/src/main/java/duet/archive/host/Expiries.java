package duet.archive.host;

import com.google.common.collect.Iterators;
import com.google.common.collect.Streams;
import duet.archive.host.scratch.Scratch;
import duet.archive.host.scratch.Sorted;
import duet.model.Folder;
import duet.model.Problem;
import duet.model.VersionId;
import java.io.IOException;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** An agent's expiries. It remembers which versions each removed until it has been asked for them. */
final class Expiries {
    private static final int PAGE = 5000;

    private final Map<String, Untold> untold = new ConcurrentHashMap<>();

    private record Untold(Scratch scratch, Iterator<Folder> versions) {}

    Expired run(Archive archive, ArchiveCalls.Expire call) throws IOException {
        forget(call.archive());
        Scratch scratch = new Scratch();
        try {
            Sorted<Folder> removed = scratch.sorted(Orders.VERSIONS);
            Expired expired = new Expiry(archive, Instant.now(), call.dryRun()).run(removed::add);
            untold.put(call.archive(), new Untold(scratch, removed.iterator()));
            return expired;
        } catch (IOException | RuntimeException e) {
            scratch.close();
            throw e;
        }
    }

    ArchiveCalls.Versions name(ArchiveCalls.NameExpired call) {
        Untold rest = untold.get(call.archive());
        if (rest == null || !rest.versions().hasNext()) {
            throw Problem.FAILED.error("the agent no longer knows which versions it expired in " + call.archive());
        }
        List<VersionId> page = Streams.stream(Iterators.limit(rest.versions(), PAGE))
                .map(Folder::version)
                .toList();
        if (!rest.versions().hasNext()) {
            forget(call.archive());
        }
        return new ArchiveCalls.Versions(page);
    }

    private void forget(String archive) {
        Optional.ofNullable(untold.remove(archive))
                .ifPresent(rest -> rest.scratch().close());
    }
}
