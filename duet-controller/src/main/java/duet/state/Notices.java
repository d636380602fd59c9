package duet.state;

import duet.model.Json;
import duet.model.Problem;
import duet.model.TableName;
import duet.warehouse.shape.ReshapeOutcome;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the operator should know that belongs to no task. `duet status` shows them. */
public final class Notices {
    /** The subject under which no site is found to be the primary. */
    public static final String PRIMARY = "primary";

    // The subjects that alerts go by. The name of a site, an archive or a deadline follows.
    public static final String SITE = "site ";
    public static final String FORMER_PRIMARY = "former primary ";
    public static final String SEGMENTS = "segments of ";
    public static final String SPOOL = "spool of ";
    public static final String ARCHIVE = "archive ";
    public static final String DEADLINE = "deadline ";
    public static final String WATCH = "watch of ";
    public static final String POINT = "restore point in ";
    public static final String DROPS = "drops on ";
    public static final String ACCESS = "access on ";
    public static final String REQUEST = "request ";

    // The chores without which nothing is replicated.
    public static final String QUEUE = "queue";
    public static final String RECOVERY = "recovery";
    public static final String DISPATCHER = "dispatcher";
    public static final Set<String> VITAL = Set.of(QUEUE, RECOVERY, DISPATCHER);

    /** Those that say that the site or archive which they name is down. */
    public static final List<String> OUTAGES = List.of(SITE, SEGMENTS, SPOOL, ARCHIVE, FORMER_PRIMARY);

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

    /** Withdraws the outages of sites and archives that have left the configuration. */
    public void keepOutagesOf(Collection<String> names) {
        state.write(db -> db.createUpdate(
                        "delete from notice using unnest(:prefixes) p where starts_with(subject, p) and substr(subject, length(p) + 1) <> all (:names)")
                .bindArray("prefixes", String.class, OUTAGES)
                .bindArray("names", String.class, names)
                .execute());
    }

    public void postOfLoad(String standby, String note) {
        post("load " + Json.digest(note).substring(0, 8) + " on " + standby, note);
    }

    /** Withdraws the notes that these tables lack a link. A load that still cannot make it says so again. */
    public void withdrawMissingLinks(String standby, Collection<TableName> tables) {
        state.write(db -> db.createUpdate("""
                delete from notice using unnest(:tables) name
                where subject like 'load %' and split_part(subject, ' ', 4) = :standby
                  and starts_with(message, name || ': ') and strpos(message, :phrase) > 0""")
                .bindArray("tables", TableName.class, tables)
                .bind("standby", standby)
                .bind("phrase", ReshapeOutcome.LEFT_OUT)
                .execute());
    }

    /** Makes these the only notices whose subjects have the prefix. */
    public void replaceAll(String prefix, Map<String, String> messages) {
        state.write(db -> db.createUpdate(
                        "delete from notice where starts_with(subject, :prefix) and subject <> all (:kept)")
                .bind("prefix", prefix)
                .bindArray("kept", String.class, messages.keySet())
                .execute());
        messages.forEach(this::post);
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
