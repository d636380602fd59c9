package duet.state;

import java.time.Duration;
import java.time.LocalTime;
import java.time.ZonedDateTime;

/** When each of the chores that keep their times across restarts last ran. */
public final class Timetable {
    private final StateDatabase state;

    public Timetable(StateDatabase state) {
        this.state = state;
    }

    /** Whether a period has passed since a chore last ran or, if it never has, since it was first asked about. */
    public boolean isDue(String chore, Duration period) {
        return state.change(db -> {
            db.execute("insert into schedule values (?, state_now()) on conflict do nothing", chore);
            return db.select(
                            "select ran_at <= state_now() - ? * interval '1 ms' from schedule where chore = ?",
                            period.toMillis(),
                            chore)
                    .mapTo(Boolean.class)
                    .one();
        });
    }

    public void ran(String chore) {
        state.write(db -> db.execute("update schedule set ran_at = state_now() where chore = ?", chore));
    }

    /** How long ago the clock last showed this time. */
    public Duration since(LocalTime time) {
        ZonedDateTime now = ZonedDateTime.now(state.clock());
        ZonedDateTime today = now.with(time);
        return Duration.between(today.isAfter(now) ? today.minusDays(1) : today, now);
    }
}
