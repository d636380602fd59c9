package duet.state;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import duet.model.TableName;
import duet.model.VersionId;
import duet.warehouse.site.Outstanding;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

/** What the state knows that one destination still lacks. */
public final class Debts {
    private final StateDatabase state;

    public Debts(StateDatabase state) {
        this.state = state;
    }

    /** {@code seenAt} tells when a request was first known to be committed. */
    public List<Outstanding.Owed> to(String destination, long epoch, Function<UUID, Instant> seenAt) {
        return state.read(db -> db.createQuery("""
                select name, r.run, min(r.enqueued_at) as enqueued_at, bool_and(t.stage <> 'BACKUP') as dumped,
                       max(t.sequence) as sequence, array_agg(r.id::text) as requests
                from need n join request r on r.id = n.request join task t on t.id = n.task, unnest(t.tables) name
                where n.destination = :destination and r.epoch = :epoch group by 1, 2""")
                .bind("destination", destination)
                .bind("epoch", epoch)
                .map((row, context) -> new Outstanding.Owed(
                        TableName.parse(row.getString("name")),
                        row.getString("run"),
                        requireNonNull(Columns.instant(row, "enqueued_at")),
                        Collections.max(Lists.transform(
                                Columns.texts(row, "requests"), id -> seenAt.apply(UUID.fromString(id)))),
                        row.getBoolean("dumped") ? new VersionId(epoch, row.getLong("sequence")) : null))
                .list());
    }

    /** The tables of the requests from before a time that a destination still lacks. */
    public Set<TableName> enqueuedBefore(String destination, Instant time) {
        return state.read(db -> db.select(
                        "select distinct unnest(tables) from task where id in (select task from need where destination = ? and enqueued_at < ?)",
                        destination,
                        time.atOffset(ZoneOffset.UTC))
                .map((row, context) -> TableName.parse(row.getString(1)))
                .set());
    }

    /** The tables that any destination still lacks. */
    public List<TableName> tables() {
        return state.read(
                db -> db.createQuery("select distinct unnest(tables) from task where id in (select task from need)")
                        .map((row, context) -> TableName.parse(row.getString(1)))
                        .list());
    }
}
