package duet.controller;

import static java.util.Comparator.comparing;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import duet.config.Policies;
import duet.model.Folder;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.TableDump;
import duet.model.TableName;
import duet.model.Units;
import duet.model.VersionId;
import duet.restore.Restore;
import duet.schedule.Batch;
import duet.state.Holds;
import duet.state.StateDatabase;
import duet.state.Versions;
import java.util.Set;

/** Keeps a version from a standby if one of its tables has lost more rows than its policy allows. */
final class ShrinkGuard {
    private final Policies policies;
    private final StateDatabase state;
    private final Versions versions;

    private record Kept(VersionId version, long rows) {}

    ShrinkGuard(Policies policies, StateDatabase state, Versions versions) {
        this.policies = policies;
        this.state = state;
        this.versions = versions;
    }

    boolean guards(Batch batch) {
        return batch.tables().stream()
                .anyMatch(table ->
                        policies.setting(table, Policies.Policy::maxShrink).isPresent());
    }

    /** Compares each version with the last before it that the standby holds or is about to load. */
    void check(Batch batch, Restore.Wanted wanted) {
        if (!guards(batch)) {
            return;
        }
        String standby = batch.lane().destination();
        ListMultimap<TableName, Kept> kept = ArrayListMultimap.create();
        wanted.ledger().forEach((table, entry) -> kept.put(table, new Kept(entry.version(), entry.rows())));
        versions.awaitingLoad(standby, batch.tables())
                .forEach(version -> version.tables()
                        .forEach(table -> kept.put(table.name(), new Kept(version.version(), table.rows()))));
        Set<Folder> released = new Holds(state).released(batch.tasks());
        wanted.versions().stream()
                .filter(version -> !released.contains(version.folder()))
                .forEach(version -> check(standby, version, kept));
    }

    private void check(String standby, Manifest version, ListMultimap<TableName, Kept> kept) {
        for (TableDump table : version.tables()) {
            Kept held = kept.get(table.name()).stream()
                    .filter(other -> version.version().isAfter(other.version()))
                    .max(comparing(Kept::version))
                    .orElse(null);
            int percent =
                    policies.setting(table.name(), Policies.Policy::maxShrink).orElse(100);
            if (held != null && policies.shrinksTooFar(table.name(), held.rows(), table.rows())) {
                throw Problem.HELD.error(
                        table.name(),
                        "version " + version.version() + " has " + Units.count(table.rows(), "row") + ", and site "
                                + standby + " keeps version " + held.version() + " with " + Units.count(held.rows())
                                + ": it shrank by more than " + percent + "%");
            }
        }
    }
}
