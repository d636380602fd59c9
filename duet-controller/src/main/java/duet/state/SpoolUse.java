package duet.state;

import com.google.common.collect.Lists;
import duet.model.Folder;
import duet.model.JobId;
import duet.transport.host.SpoolCalls;
import java.time.Instant;
import java.util.function.Predicate;

/** Tells which of the things in a spool nobody needs. */
public final class SpoolUse {
    private final StateDatabase state;

    public SpoolUse(StateDatabase state) {
        this.state = state;
    }

    /**
     * The listing must be older than this call, so that all it holds was already recorded, as a running job or as a task.
     * A standby gives up the chunks of a version that does not fit, and of later ones that must wait for it.
     * On the primary a manifest outlives its chunks until its requests have left the queue: it is their only record outside the state.
     */
    public SpoolCalls.Contents dead(String site, SpoolCalls.Contents listed) {
        Instant now = state.clock().instant();
        Predicate<Folder> known = folder -> !folder.job().isKeptAt(now);
        return state.read(db -> db.createQuery("""
                select array(select f from unnest(:chunks) f
                             where not exists (select from task where state = 'RUNNING' and stage = 'BACKUP' and job = split_part(f, '-', 2))
                               and not exists (
                                   select from task t join version v using (folder)
                                   where folder = f and t.state <> 'FAILED'
                                     and (v.site = :site or t.destination = :site and (t.state = 'RUNNING' or not exists (
                                         select from task first where first.tables && t.tables and first.destination = :site and first.sequence <= t.sequence
                                           and first.state = 'WAITING' and first.problem = 'SPOOL_FULL'))))) as chunks,
                       array(select f from unnest(:manifests) f
                             where not exists (select from task where state = 'RUNNING' and job = split_part(f, '-', 2))
                               and not exists (select from task where folder = f and destination = :site and state <> 'FAILED')
                               and not exists (select from version v join request r on r.id = any (v.requests)
                                               where folder = f and v.site = :site and not r.pruned)) as manifests,
                       array(select j from unnest(:pipes) j where not exists (select from task where state = 'RUNNING' and job = j)) as pipes""")
                .bind("site", site)
                .bindArray(
                        "chunks",
                        Folder.class,
                        listed.chunks().stream().filter(known).toList())
                .bindArray(
                        "manifests",
                        Folder.class,
                        listed.manifests().stream().filter(known).toList())
                .bindArray(
                        "pipes",
                        JobId.class,
                        listed.pipes().stream()
                                .filter(job -> !job.isKeptAt(now))
                                .toList())
                .map((row, context) -> new SpoolCalls.Contents(
                        Lists.transform(Columns.texts(row, "chunks"), Folder::parse),
                        Lists.transform(Columns.texts(row, "manifests"), Folder::parse),
                        Lists.transform(Columns.texts(row, "pipes"), JobId::new)))
                .one());
    }
}
