package duet.state;

import duet.model.Problem;

/** What the operator should know that belongs to no task. `duet status` shows them. */
public final class Notices {
    private final StateDatabase state;

    public Notices(StateDatabase state) {
        this.state = state;
    }

    public void post(String subject, String message) {
        state.write(db -> db.execute(
                "insert into notice values (?, ?) on conflict (subject) do update set message = excluded.message",
                subject,
                message));
    }

    public void withdraw(String subject) {
        state.write(db -> db.execute("delete from notice where subject = ?", subject));
    }

    /** Records the primary, unless the state has already seen a later epoch. */
    public void recordPrimary(String site, long epoch) {
        state.write(db -> {
            if (db.execute("update controller set primary_site = ?, epoch = ? where epoch <= ?", site, epoch, epoch)
                    == 0) {
                throw Problem.UNAVAILABLE.error("site " + site + " was the primary of epoch " + epoch
                        + ", but a later one was promoted and does not answer");
            }
        });
    }
}
