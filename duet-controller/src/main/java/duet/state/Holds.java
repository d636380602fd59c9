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

    /** The held tasks of these tables, or with none all, by their ids. */
    public Map<Long, Backlog.Affected> find(Collection<TableName> tables) {
        return state.read(db -> Backlog.find(db, "problem = 'HELD' and not released", tables));
    }

    public List<String> reasons(Set<Long> ids) {
        return state.read(
                db -> db.createQuery("select distinct error from task where id = any (:ids) and error is not null")
                        .bindArray("ids", Long.class, ids)
                        .mapTo(String.class)
                        .list());
    }

    /** Lets just these versions go on. A later one is judged anew. */
    public void release(Set<Long> ids) {
        state.write(db -> db.createUpdate(
                        "update task set released = true, not_before = state_now(), problem = null, error = null where id = any (:ids)")
                .bindArray("ids", Long.class, ids)
                .execute());
    }
}
