package duet.restore;

import com.google.common.collect.Lists;
import duet.formats.Supply;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.Request;
import duet.model.TableDump;
import duet.model.TableName;
import duet.model.shape.SequenceValue;
import duet.transport.Job;
import duet.warehouse.Session;
import duet.warehouse.load.ForeignKeys;
import duet.warehouse.load.LoadSettings;
import duet.warehouse.shape.ShapeReader;
import duet.warehouse.site.FollowUps;
import duet.warehouse.site.Ledger;
import duet.warehouse.site.LedgerEntry;
import duet.warehouse.site.RequestQueue;
import duet.warehouse.site.SiteRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Loads archived versions into a site of any role, in one transaction. */
public final class Reload {
    private final Restore restore;
    private final String archive;
    private final Optional<SiteRecord> site;
    private final boolean copies;

    /**
     * @param site as it was when the restore was planned, or empty if Duet is not installed there
     * @param copies whether the tables are copies, which have their originals' access and not that of what they replace
     */
    public Reload(Restore restore, String archive, Optional<SiteRecord> site, boolean copies) {
        this.copies = copies;
        this.restore = restore;
        this.archive = archive;
        this.site = site;
    }

    /** Loads a standby's own tables and writes its ledger. A table that it holds in a later version is left alone. */
    public Restored seed(Job job, List<Manifest> versions) {
        return transact(job, versions, (session, load) -> {
            Map<TableName, LedgerEntry> ledger = Ledger.newest(session, Restore.namesIn(versions));
            Newest all = Newest.of(versions, Map.of());
            List<Arrival> lacking = all.copies().stream()
                    .filter(arrival -> {
                        LedgerEntry held = ledger.get(arrival.table().name());
                        return held == null
                                || !held.version().isAfter(arrival.version().version());
                    })
                    .toList();
            return lacking.isEmpty()
                    ? Restored.NOTHING
                    : Restore.replace(
                            session,
                            load,
                            new Newest(lacking, Map.of(), all.views()).withPresentAccess(session),
                            ledger,
                            (entries, left) -> FollowUps.addWith(session, entries.get(), left));
        });
    }

    /**
     * Replaces tables as a user's write would. On the primary the same transaction enqueues them.
     *
     * @param earlier what an interrupted restore loaded; rows that are still as it left them are not loaded again
     * @param guard called in the transaction before anything is changed
     * @param record may ask for the entries that a later attempt would need
     */
    public Restored replace(
            Job job,
            List<Manifest> versions,
            Map<TableName, LedgerEntry> earlier,
            Consumer<Session> guard,
            Consumer<Supplier<List<LedgerEntry>>> record) {
        return transact(job, versions, (session, load) -> {
            load.readers().ignore();
            guard.accept(session);
            Newest newest = Newest.of(versions, Map.of());
            Restored restored = Restore.replace(
                            session,
                            load,
                            keepingSequences(session, copies ? newest : newest.withPresentAccess(session)),
                            earlier,
                            (entries, left) -> record.accept(entries))
                    .withNotes(ForeignKeys.check(session, Restore.namesIn(versions)));
            if (site.filter(found -> found.role() == SiteRecord.Role.PRIMARY).isPresent()) {
                LoadSettings.fireTriggers(session);
                RequestQueue.add(
                        session,
                        Lists.partition(List.copyOf(Restore.namesIn(versions)), Request.MOST_TABLES),
                        "duet archive restore",
                        0,
                        false);
            }
            return restored;
        });
    }

    /** Keeps the site in its role until the transaction ends, or throws if that has changed. */
    public void fence(Session session) {
        site.ifPresent(planned -> {
            SiteRecord found = SiteRecord.hold(session, planned.name());
            if (!found.equals(planned)) {
                throw Problem.REFUSED.error("site " + found.name() + " has become a " + found.role() + " of epoch "
                        + found.epoch() + " since this restore began");
            }
        });
    }

    /** Values that were handed out since may live on in other tables and systems. */
    private static Newest keepingSequences(Session session, Newest newest) {
        List<TableName> owners = newest.copies().stream()
                .map(Arrival::table)
                .filter(table -> !table.shape().sequenceValues().isEmpty())
                .map(TableDump::name)
                .toList();
        Map<TableName, SequenceValue> present = new HashMap<>();
        ShapeReader.read(session, owners)
                .forEach(shape -> shape.sequenceValues().forEach(value -> present.put(value.sequence(), value)));
        return new Newest(
                newest.copies().stream()
                        .map(arrival -> arrival.with(arrival.table().shape().notBehind(present)))
                        .toList(),
                newest.drops(),
                newest.views());
    }

    private Restored transact(Job job, List<Manifest> versions, BiFunction<Session, Load, Restored> work) {
        return restore.withRows(
                job,
                Supply.from(archive),
                Set.of(),
                (session, load) -> Restore.transact(
                        session, load, versions, () -> fence(session), () -> work.apply(session, load)));
    }
}
