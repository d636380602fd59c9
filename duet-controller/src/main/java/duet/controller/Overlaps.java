package duet.controller;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.backup.Onlooker;
import duet.model.Cut;
import duet.model.DuetException;
import duet.model.Manifest;
import duet.restore.Restored;
import duet.sites.Roles;
import duet.sites.Site;
import duet.transport.Job;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Gives each standby that has nothing large to do a {@link Overlap} on one dump at a time. */
final class Overlaps {
    private final Roles roles;
    private final Map<String, Overlap> byStandby = new ConcurrentHashMap<>();

    /** One dump's overlaps. */
    final class OfDump implements Onlooker {
        private final List<String> destinations;
        private final List<Overlap> started = new CopyOnWriteArrayList<>();

        private OfDump(List<String> destinations) {
            this.destinations = destinations;
        }

        @Override
        public void planned(Manifest outline) {
            for (Site standby : roles.standbys()) {
                if (destinations.contains(standby.name())) {
                    Overlap start = byStandby.computeIfAbsent(
                            standby.name(), name -> new Overlap(roles.primary(), standby, outline));
                    if (start.version().equals(outline.folder())) {
                        started.add(start);
                        start.over().thenRun(() -> byStandby.remove(standby.name(), start));
                    }
                }
            }
        }

        @Override
        public void cut(Cut cut) {
            started.forEach(start -> start.offer(cut));
        }

        void abandon() {
            started.forEach(Overlap::abandon);
        }
    }

    Overlaps(Roles roles) {
        this.roles = roles;
    }

    OfDump towards(List<String> destinations) {
        return new OfDump(destinations);
    }

    /** Waits for the chunks that are on their way already. */
    void awaitSent(Job job, String standby, List<Manifest> versions) {
        find(standby, versions).ifPresent(start -> await(job, start, start.sent()));
    }

    /** Commits the load that has got ahead with just this version, if there is one. */
    Optional<Restored> commit(Job job, String standby, List<Manifest> versions) {
        return find(standby, versions).flatMap(start -> {
            if (versions.size() == 1) {
                return await(job, start, start.commit(versions.get(0)));
            }
            start.abandon();
            await(job, start, start.over());
            return Optional.empty();
        });
    }

    private Optional<Overlap> find(String standby, List<Manifest> versions) {
        return Optional.ofNullable(byStandby.get(standby))
                .filter(start ->
                        versions.stream().anyMatch(version -> version.folder().equals(start.version())));
    }

    @CanIgnoreReturnValue
    private static <T> T await(Job job, Overlap start, CompletableFuture<T> result) {
        try {
            return job.await(result);
        } catch (DuetException e) {
            start.abandon();
            throw e;
        }
    }
}
