package duet.state;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Enums;
import com.google.common.collect.Collections2;
import duet.model.Json;
import duet.model.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/** What the operator should know that belongs to no task. `duet status` shows them. */
public final class Notices {
    private final StateDatabase state;

    public Notices(StateDatabase state) {
        this.state = state;
    }

    public void post(Subject subject, String message) {
        state.write(db ->
                db.execute("""
                insert into notice (subject, kind, about, item, message) values (?, ?, ?, ?, ?)
                on conflict (subject) do update
                set kind = excluded.kind, about = excluded.about, item = excluded.item, message = excluded.message""", subject.text(), subject.topic().name(), subject.about(), subject.item(), message));
    }

    public void withdraw(Subject subject) {
        state.write(db -> db.execute("delete from notice where subject = ?", subject.text()));
    }

    public boolean has(Topic topic) {
        return state.read(db -> db.select("select exists (select from notice where kind = ?)", topic.name())
                .mapTo(Boolean.class)
                .one());
    }

    public void postOfLoad(String standby, String note) {
        post(Topic.LOAD.about(standby, "", tag(note)), note);
    }

    /** A load left out one of the table's links. */
    public void postMissingLink(String standby, TableName table, String note) {
        post(Topic.MISSING_LINK.about(standby, table.toString(), tag(note)), note);
    }

    /** Withdraws the notes that these tables lack a link. A load that still cannot make it says so again. */
    public void withdrawMissingLinks(String standby, Collection<TableName> tables) {
        state.write(db -> db.createUpdate(
                        "delete from notice where kind = 'MISSING_LINK' and about = :standby and item = any (:tables)")
                .bindArray("tables", TableName.class, tables)
                .bind("standby", standby)
                .execute());
    }

    /** Makes these the topic's only notices. */
    public void replaceAll(Topic topic, Map<Subject, String> messages) {
        keepOnly(List.of(topic), messages.keySet());
        messages.forEach(this::post);
    }

    /** Of the notices with this life, withdraws all others. */
    public void keepOnly(Topic.Life life, Collection<Subject> kept) {
        keepOnly(Topic.with(life), kept);
    }

    /** Nothing looks again at what is no longer a destination. A link that it lacks is still worth knowing for a while. */
    public void keepFindingsAbout(Collection<String> destinations) {
        state.write(db -> {
            db.createUpdate("update notice set kind = 'LOAD' where kind = 'MISSING_LINK' and about <> all (:names)")
                    .bindArray("names", String.class, destinations)
                    .execute();
            db.createUpdate("delete from notice where kind = any (:findings) and about <> '' and about <> all (:names)")
                    .bindArray("findings", Topic.class, Topic.with(Topic.Life.FINDING))
                    .bindArray("names", String.class, destinations)
                    .execute();
        });
    }

    /** Notes of loads and requests come last, so that they crowd out no outage. */
    static List<Status.Notice> newest(Handle db, int most) {
        return db.select(
                        "select * from notice order by kind in ('LOAD', 'MISSING_LINK', 'REQUEST'), since desc limit ?",
                        most)
                .map((row, context) -> new Status.Notice(
                        new Subject(
                                Enums.getIfPresent(Topic.class, row.getString("kind"))
                                        .or(Topic.OTHER),
                                row.getString("about"),
                                row.getString("item"),
                                row.getString("subject")),
                        row.getString("message"),
                        requireNonNull(Columns.instant(row, "since"))))
                .list();
    }

    private void keepOnly(List<Topic> topics, Collection<Subject> kept) {
        state.write(db -> db.createUpdate("delete from notice where kind = any (:topics) and subject <> all (:kept)")
                .bindArray("topics", Topic.class, topics)
                .bindArray("kept", String.class, Collections2.transform(kept, Subject::text))
                .execute());
    }

    private static String tag(String note) {
        return Json.digest(note).substring(0, 8);
    }
}
