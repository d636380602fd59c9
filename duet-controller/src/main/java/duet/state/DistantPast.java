package duet.state;

/** Forgets old history, and the versions that nothing refers to. */
public final class DistantPast {
    private static final String LONG_AGO = "state_now() - interval '35 days'";
    private static final int AT_ONCE = 10_000;

    private final StateDatabase state;

    public DistantPast(StateDatabase state) {
        this.state = state;
    }

    /** This can take minutes. No change of state needs these rows, so it does without the lock that changes and the heartbeat wait for. */
    public void forget() {
        delete("step", "id", "finished_at < " + LONG_AGO);
        delete("request", "id", "pruned and enqueued_at < " + LONG_AGO);
        // Nothing tells when a leaf has gone, and a table that has been quiet for this long can afford a full copy.
        delete("baseline", "part", "kept_at < state_now() - interval '100 days'");
        delete("version", "folder", """
                not exists (select from task where folder = version.folder) and not exists (select from delivered where folder = version.folder)
                and not exists (select from request where id = any (version.requests) and not pruned)""");
        state.write(db -> db.createUpdate("delete from notice where kind = any (:events) and since < " + LONG_AGO)
                .bindArray("events", Topic.class, Topic.with(Topic.Life.EVENT))
                .execute());
    }

    /** The condition is repeated for a row that changes between the search and the delete. */
    private void delete(String table, String key, String condition) {
        String sql = "delete from %1$s where %2$s = any (array(select %2$s from %1$s where %3$s limit %4$d)) and %3$s"
                .formatted(table, key, condition, AT_ONCE);
        int deleted;
        do {
            deleted = state.read(db -> db.execute(sql));
        } while (deleted == AT_ONCE);
    }
}
