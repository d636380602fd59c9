package duet.warehouse.dump;

import duet.model.Problem;
import duet.model.TableName;
import duet.warehouse.Session;
import duet.warehouse.SessionPool;
import duet.warehouse.change.Physical;
import duet.warehouse.code.Readers;
import java.util.List;

/**
 * A query that writes on the segments cannot go through a {@link Reader}'s function. So the table's owner is kept from adding
 * an index meanwhile, whose expression the planner would evaluate.
 */
public record IndexLock(Session dump, SessionPool sessions) {
    public void during(TableName root, Physical part, Runnable copy) {
        if (part.reader().isDirect(dump)) {
            copy.run();
            return;
        }
        TableName name = part.table().name();
        dump.execute("savepoint index_lock; lock only " + name.sql() + " in row exclusive mode nowait");
        // The dump's own snapshot would not show a new one.
        if (!part.reader()
                .equals(sessions.call(now -> Readers.of(now, List.of(name)).get(name)))) {
            throw Problem.BUSY.error(root, "it has just been altered");
        }
        copy.run();
        dump.execute("rollback to index_lock; release index_lock");
    }
}
