package duet.controller;

import static duet.controller.StateRig.ARCHIVE;
import static duet.controller.StateRig.PRIMARY;
import static duet.controller.StateRig.STANDBY;
import static org.assertj.core.api.Assertions.assertThat;

import duet.model.Folder;
import duet.model.Manifest;
import duet.model.TableName;
import duet.schedule.Task;
import duet.state.Requests;
import duet.transport.host.SpoolCalls;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** A model of what lies outside the state database, which a crash leaves as it is. It objects to work that would do harm. */
final class World {
    /** The requests in the primary's queue. */
    final Map<UUID, Requests.Admission> queue = new LinkedHashMap<>();

    final Map<Folder, Manifest> sealed = new LinkedHashMap<>();

    private final Map<String, Set<Folder>> chunks = Map.of(PRIMARY, new HashSet<>(), STANDBY, new HashSet<>());
    private final Map<String, Map<TableName, Long>> newest = Map.of(STANDBY, new HashMap<>(), ARCHIVE, new HashMap<>());
    /** Versions that were loaded before or were adopted. They may come late, and it is the ledger that passes over them. */
    private final Set<Folder> mayComeLate = new HashSet<>();
    /** Versions that the standby gave up to make room. */
    private final Set<Folder> shed = new HashSet<>();

    void seal(Manifest version) {
        sealed.put(version.folder(), version);
        chunks.get(PRIMARY).add(version.folder());
    }

    void adopted(Folder version) {
        mayComeLate.add(version);
    }

    void standbyIsFull() {
        shed.addAll(chunks.get(PRIMARY));
    }

    boolean wasShed(Task task) {
        return shed.contains(task.version()) && !chunks.get(STANDBY).contains(task.version());
    }

    void send(Task task) {
        assertThat(chunks.get(PRIMARY)).as("the primary's spool").contains(task.version());
        chunks.get(STANDBY).add(task.version());
    }

    void file(Task task) {
        assertThat(chunks.get(PRIMARY)).as("the primary's spool").contains(task.version());
        deliver(ARCHIVE, task);
    }

    void load(List<Task> tasks) {
        for (Task task : tasks) {
            assertThat(chunks.get(STANDBY)).as("the standby's spool").contains(task.version());
            if (mayComeLate.add(task.version())) {
                assertThat(task.tables())
                        .as("the tables of %s", task)
                        .noneMatch(table -> hasNewer(STANDBY, table, sequenceOf(task)));
            }
        }
        tasks.forEach(task -> deliver(STANDBY, task));
    }

    private void deliver(String destination, Task task) {
        task.tables().forEach(table -> newest.get(destination).merge(table, sequenceOf(task), Math::max));
    }

    boolean hasNewer(String destination, TableName table, long sequence) {
        return newest.get(destination).getOrDefault(table, 0L) > sequence;
    }

    SpoolCalls.Contents listing(String site) {
        return new SpoolCalls.Contents(
                List.copyOf(chunks.get(site)),
                site.equals(PRIMARY) ? List.copyOf(sealed.keySet()) : List.of(),
                List.of());
    }

    void sweep(String site, SpoolCalls.Contents dead) {
        dead.chunks().forEach(chunks.get(site)::remove);
        dead.manifests().forEach(sealed::remove);
    }

    private static long sequenceOf(Task task) {
        return task.version().version().sequence();
    }
}
