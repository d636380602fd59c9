package duet.state;

import duet.model.Problem;
import java.util.Collection;
import java.util.Set;
import org.jdbi.v3.core.Handle;

/** The sites' roles as they were last seen. A site that is neither the primary nor a former one is a standby. */
public final class SiteRoles {
    private final StateDatabase state;

    public SiteRoles(StateDatabase state) {
        this.state = state;
    }

    /** Records all roles, unless the state has already seen a later epoch. */
    public void record(String primary, long epoch, Collection<String> formerPrimaries) {
        state.write(db -> {
            db.execute("delete from former_primary");
            add(db, primary, epoch, formerPrimaries);
        });
    }

    /** Like {@link #record}, for a command that knows only of the sites that it has changed. */
    public void recordPromotion(String primary, long epoch, Collection<String> formerPrimaries) {
        state.write(db -> add(db, primary, epoch, formerPrimaries));
    }

    /** Of the versions that an epoch's primary is known to have numbered. */
    public long highestSequence(long epoch) {
        return state.read(db -> db.select("select coalesce(max(sequence), 0) from version where epoch = ?", epoch)
                .mapTo(Long.class)
                .one());
    }

    static Set<String> formerPrimaries(Handle db) {
        return db.select("select site from former_primary").mapTo(String.class).set();
    }

    private static void add(Handle db, String primary, long epoch, Collection<String> formerPrimaries) {
        if (db.execute("update controller set primary_site = ?, epoch = ? where epoch <= ?", primary, epoch, epoch)
                == 0) {
            throw Problem.UNAVAILABLE.error("site " + primary + " was the primary of epoch " + epoch
                    + ", but a later one was promoted and does not answer");
        }
        db.execute("delete from former_primary where site = ?", primary);
        formerPrimaries.forEach(
                site -> db.execute("insert into former_primary values (?) on conflict do nothing", site));
    }
}
