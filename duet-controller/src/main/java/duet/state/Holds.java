package duet.state;

import com.google.common.collect.Lists;
import duet.model.Folder;
import duet.model.TableName;
import duet.schedule.Task;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The versions that shrank too much, and wait for an operator. */
public final class Holds {
    private final StateDatabase state;

    public Holds(StateDatabase state) {
        this.state = state;
    }

    /** The versions of those tasks that an operator has released. */
    public Set<Folder> released(List<Task> tasks) {
        return state.read(db -> db.createQuery("select folder from task where id = any (:ids) and released")
                .bindArray("ids", Long.class, Lists.transform(tasks, Task::id))
                .map((row, context) -> Folder.parse(row.getString(1)))
                .set());
    }

    /** Lets the held versions of these tables go on, or with none all. A later version is judged anew. */
    public List<Backlog.Affected> release(Collection<TableName> tables, boolean dryRun) {
        return state.change(db -> {
            Map<Long, Backlog.Affected> held = Backlog.find(db, "problem = 'HELD' and not released", tables);
            if (!dryRun) {
                db.createUpdate(
                                "update task set released = true, not_before = now(), problem = null, error = null where id = any (:ids)")
                        .bindArray("ids", Long.class, held.keySet())
                        .execute();
            }
            return List.copyOf(held.values());
        });
    }
}
