package duet.state;

import java.time.Duration;

/** When each of the chores that keep their times across restarts last ran. */
public final class Timetable {
    private final StateDatabase state;

    public Timetable(StateDatabase state) {
        this.state = state;
    }

    /** Whether a period has passed since a chore last ran or, if it never has, since it was first asked about. */
    public boolean isDue(String chore, Duration period) {
        return state.change(db -> {
            db.execute("insert into schedule values (?, now()) on conflict do nothing", chore);
            return db.select(
                            "select ran_at <= now() - ? * interval '1 ms' from schedule where chore = ?",
                            period.toMillis(),
                            chore)
                    .mapTo(Boolean.class)
                    .one();
        });
    }

    public void ran(String chore) {
        state.write(db -> db.execute("update schedule set ran_at = now() where chore = ?", chore));
    }
}
