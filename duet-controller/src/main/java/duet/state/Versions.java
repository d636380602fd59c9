package duet.state;

import com.google.common.base.Strings;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import duet.model.Folder;
import duet.model.JobId;
import duet.model.Json;
import duet.model.Manifest;
import duet.model.Piece;
import duet.model.TableName;
import duet.schedule.Batch;
import duet.schedule.Task;
import duet.schedule.TaskState;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jdbi.v3.core.Handle;

/** The versions that were dumped, and the tasks that take them to their destinations. */
public final class Versions {
    /** A job holds its manifests, so each byte of one counts as this many bytes of rows towards the size of a batch. */
    private static final int MANIFEST_WEIGHT = 32;

    private final StateDatabase state;
    private final Collection<String> archives;

    private record Row(
            Folder folder,
            long epoch,
            long sequence,
            String site,
            List<TableName> tables,
            List<UUID> requests,
            Instant snapshotAt,
            long rowCount,
            long bytes,
            String manifest,
            long storedBytes,
            Set<Folder> foundations) {
        static Row of(Manifest version) {
            return new Row(
                    version.folder(),
                    version.version().epoch(),
                    version.version().sequence(),
                    version.source().site(),
                    version.names(),
                    version.requests(),
                    version.source().snapshotAt(),
                    version.rows(),
                    version.freshBytes(),
                    version.toJson(),
                    version.fresh().mapToLong(Piece::bytes).sum(),
                    version.foundations());
        }
    }

    public Versions(StateDatabase state, Collection<String> archives) {
        this.state = state;
        this.archives = archives;
    }

    /** Records a job's dumps, one manifest for each unit of its batch. */
    public void record(JobId job, Batch batch, List<Manifest> manifests) {
        state.write(db -> {
            add(db, manifests);
            Readings.add(
                    db,
                    Readings.SKIPPED_BYTES,
                    manifests.stream().mapToLong(Manifest::reusedBytes).sum());
            List<Long> dumps = Moves.stillOwned(db, job, batch.tasks());
            db.createUpdate(
                            "update task t set folder = d.folder from unnest(:ids, :folders) d (id, folder) where t.id = d.id")
                    .bindArray("ids", Long.class, Lists.transform(batch.tasks(), Task::id))
                    .bindArray(
                            "folders",
                            Folder.class,
                            Streams.zip(
                                            batch.units().stream(),
                                            manifests.stream(),
                                            (unit, manifest) -> Collections.nCopies(unit.size(), manifest.folder()))
                                    .flatMap(List::stream)
                                    .toList())
                    .execute();
            ListMultimap<String, Long> byWays = ArrayListMultimap.create();
            Streams.forEachPair(
                    batch.units().stream(),
                    manifests.stream(),
                    (unit, manifest) -> byWays.putAll(
                            Ways.of(manifest),
                            unit.stream().map(Task::id).filter(dumps::contains).toList()));
            byWays.keySet().forEach(ways -> Moves.end(db, TaskState.DONE, byWays.get(ways), Strings.emptyToNull(ways)));
        });
    }

    /** Takes on a version that was sealed but never recorded, or whose record was lost. */
    public void adopt(Manifest manifest) {
        state.write(db -> {
            add(db, List.of(manifest));
            Moves.end(
                    db,
                    TaskState.SUPERSEDED,
                    db.createQuery(
                                    "select id from task t where stage = 'BACKUP' and tables && :tables and not exists (select from need where task = t.id)")
                            .bindArray("tables", TableName.class, manifest.names())
                            .mapTo(Long.class)
                            .list(),
                    "version " + manifest.version() + " was found in the spool");
        });
    }

    public List<Folder> unknown(Collection<Folder> folders) {
        return state.read(db -> db.createQuery(
                        "select f from unnest(:folders) with ordinality u (f, place) where not exists (select from version where folder = f) order by place")
                .bindArray("folders", Folder.class, folders)
                .map((row, context) -> Folder.parse(row.getString(1)))
                .list());
    }

    public List<Manifest> of(Collection<Task> tasks) {
        return manifestsOf(tasks.stream().map(Task::version).toList());
    }

    private List<Manifest> manifestsOf(List<Folder> folders) {
        return state.read(db -> db.createQuery(
                        "select manifest from version where folder = any (:folders) order by epoch, sequence")
                .bindArray("folders", Folder.class, folders)
                .map((row, context) -> Manifest.parse(row.getString(1)))
                .list());
    }

    /** The versions of these tables that have reached a standby and are not loaded yet, oldest first. */
    public List<Manifest> awaitingLoad(String standby, Collection<TableName> tables) {
        return manifestsOf(state.read(db -> db.createQuery(
                        "select folder from task where stage = 'RESTORE' and state <> 'FAILED' and destination = :standby and tables && :tables")
                .bind("standby", standby)
                .bindArray("tables", TableName.class, tables)
                .map((row, context) -> Folder.parse(row.getString(1)))
                .list()));
    }

    private void add(Handle db, List<Manifest> manifests) {
        db.createUpdate("""
                with added as (
                    insert into version select * from json_populate_recordset(null::version, :json::json)
                    returning folder, sequence, tables, greatest(bytes, :weight * octet_length(manifest)::bigint) as bytes, requests),
                wanted as (
                    select v.folder, n.request, n.destination, t.since, t.priority, t.pool, t.requester, t.missed
                    from (select folder, unnest(requests) as request from added) v
                    join need n using (request) join task t on t.id = n.task and t.stage = 'BACKUP'),
                made as (
                    insert into task (stage, destination, folder, sequence, tables, bytes, priority, since, pool, requester, missed, builds_on)
                    select case when w.destination = any (:archives) then 'ARCHIVE' else 'TRANSPORT' end, w.destination, folder,
                           v.sequence, v.tables, v.bytes, w.priority, w.since, w.pool, w.requester, w.missed,
                                 array(select folder from task where folder = any (f.foundations) and destination = w.destination)
                    from (select folder, destination, max(priority) as priority, min(since) as since, max(pool) as pool, max(missed) as missed,
                                 case min(requester) when max(requester) then min(requester) else '' end as requester
                          from wanted group by folder, destination) w
                    join added v using (folder)
                    join json_to_recordset(:json::json) f (folder text, foundations text[]) using (folder) order by v.sequence
                    returning id, folder, destination)
                update need n set task = made.id from wanted w join made using (folder, destination)
                where n.request = w.request and n.destination = w.destination""")
                .bind("weight", MANIFEST_WEIGHT)
                .bind("json", Json.write(Lists.transform(manifests, Row::of)))
                .bindArray("archives", String.class, archives)
                .execute();
        Moves.supersede(
                db,
                manifests.stream()
                        .flatMap(manifest -> manifest.names().stream())
                        .toList());
    }
}
