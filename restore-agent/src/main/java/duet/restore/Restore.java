package duet.restore;

import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimap;
import duet.formats.Formats;
import duet.formats.Misplaced;
import duet.formats.Supply;
import duet.formats.Workplace;
import duet.model.Drop;
import duet.model.DuetException;
import duet.model.Evidence;
import duet.model.Folder;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.Run;
import duet.model.TableDump;
import duet.model.TableName;
import duet.model.Topology;
import duet.model.shape.Shape;
import duet.transport.Agents;
import duet.transport.Job;
import duet.warehouse.Blocker;
import duet.warehouse.Located;
import duet.warehouse.Ownership;
import duet.warehouse.Session;
import duet.warehouse.SessionPool;
import duet.warehouse.SqlErrors;
import duet.warehouse.Topologies;
import duet.warehouse.Turns;
import duet.warehouse.code.Confinement;
import duet.warehouse.load.LoadSettings;
import duet.warehouse.load.OlderSnapshots;
import duet.warehouse.shape.ReshapeOutcome;
import duet.warehouse.shape.Reshaper;
import duet.warehouse.shape.Reshaping;
import duet.warehouse.site.Carried;
import duet.warehouse.site.FollowUps;
import duet.warehouse.site.Ledger;
import duet.warehouse.site.LedgerEntry;
import duet.warehouse.site.LoadReport;
import duet.warehouse.site.PublishedRuns;
import duet.warehouse.site.SiteRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Applies versions to a standby in one transaction. Applying one again changes nothing, which settles an uncertain commit. */
public final class Restore {
    /** The classes of error that an outdated type, function, domain or role can cause. */
    private static final Pattern MAY_BE_OUTDATED = Pattern.compile("(0A|22|23|2B|2F|42|P0)...");

    private static final String NULL_VIOLATION = "23502";

    private final SessionPool sessions;
    private final Agents agents;
    private final long smallTableBytes;

    /** Where a standby takes slices now, the versions that it does not hold yet, and what it holds of their tables. */
    public record Wanted(Topology topology, List<Manifest> versions, Map<TableName, LedgerEntry> ledger) {}

    public Restore(SessionPool sessions, Agents agents, long smallTableBytes) {
        this.smallTableBytes = smallTableBytes;
        this.sessions = sessions;
        this.agents = agents;
    }

    public Wanted wanted(List<Manifest> versions) {
        return sessions.call(session -> {
            Supplier<Topology> topology = Topologies.readLater(session);
            Supplier<SiteRecord> site = SiteRecord.readLater(session, agents.site());
            Map<TableName, LedgerEntry> ledger = Ledger.newest(session, namesIn(versions));
            versions.forEach(
                    version -> site.get().requireStandbyOf(version.version().epoch()));
            return new Wanted(
                    topology.get(),
                    versions.stream()
                            .filter(version ->
                                    !version.names().stream().allMatch(name -> Newest.holds(ledger.get(name), version)))
                            .toList(),
                    ledger);
        });
    }

    /**
     * Sessions that keep one of the {@code overdue} tables locked are ended. The same transaction records the {@code runs} that it
     * publishes, each with whether it is complete.
     */
    public Restored apply(
            Job job, List<Manifest> versions, Set<TableName> overdue, Supply supply, Map<Run, Boolean> runs) {
        try {
            return withRows(job, supply, overdue, (session, load) -> apply(session, load, versions, runs));
        } catch (DuetException e) {
            if (e.problem() == Problem.FAILED
                    && MAY_BE_OUTDATED.matcher(SqlErrors.stateOf(e)).matches()) {
                throw e.as(Problem.MISSING_PREREQUISITE);
            }
            throw e.problem() == Problem.BUSY ? blame(versions, overdue, e) : e;
        }
    }

    /** Runs a load. It starts again if rows turn out to belong elsewhere, or to have a NULL where none is allowed. */
    <T> T withRows(Job job, Supply supply, Set<TableName> overdue, BiFunction<Session, Load, T> work) {
        Set<TableName> redistributed = new HashSet<>();
        AtomicBoolean nullsInDomains = new AtomicBoolean();
        while (true) {
            try {
                return Workplace.open(
                        sessions,
                        job,
                        agents,
                        smallTableBytes,
                        place -> work.apply(
                                place.session(),
                                new Load(
                                        place,
                                        supply,
                                        Formats.loaders(place, supply, redistributed),
                                        new OlderSnapshots(place.session(), sessions, overdue),
                                        nullsInDomains.get())));
            } catch (Misplaced e) {
                if (supply.inflow().isSpent()) {
                    throw Problem.REFUSED.error(e.root(), "its rows belong on other segments here");
                }
                redistributed.add(e.root());
            } catch (DuetException e) {
                if (!SqlErrors.stateOf(e).equals(NULL_VIOLATION)
                        || supply.inflow().isSpent()
                        || nullsInDomains.getAndSet(true)) {
                    throw e;
                }
            }
        }
    }

    private Restored apply(Session session, Load load, List<Manifest> versions, Map<Run, Boolean> runs) {
        Runnable fence = () -> versions.stream()
                .map(version -> version.version().epoch())
                .distinct()
                .forEach(epoch -> SiteRecord.holdForLoad(session, agents.site(), epoch));
        return transact(session, load, versions, fence, () -> {
            runs.forEach((run, complete) -> PublishedRuns.add(session, run, complete));
            Supplier<Optional<Instant>> accessAsOf = Carried.accessAsOfLater(session);
            Map<TableName, LedgerEntry> ledger = Ledger.newest(session, namesIn(versions));
            Newest newest = Newest.of(versions, ledger);
            return newest.isEmpty()
                    ? Restored.NOTHING
                    : replace(
                            session,
                            load,
                            newest.withNewerAccess(session, accessAsOf.get().orElse(Instant.MIN)),
                            ledger,
                            (entries, left) -> FollowUps.addWith(session, entries.get(), left));
        });
    }

    /** One load's transaction. The fence keeps the site in its role. */
    static Restored transact(
            Session session, Load load, List<Manifest> versions, Runnable fence, Supplier<Restored> work) {
        LoadSettings.begin(session);
        Runnable requireTurn = Turns.askForTransaction(session, namesIn(versions));
        fence.run();
        requireTurn.run();
        Confinement.begin(session);
        versions.forEach(version -> requireSameEncoding(session, version));
        Restored restored = work.get();
        load.readers().commit();

        return restored;
    }

    /** The new entries cost a scan of each heap table, so {@code record} gets them only if it asks. */
    static Restored replace(
            Session session,
            Load load,
            Newest newest,
            Map<TableName, LedgerEntry> ledger,
            BiConsumer<Supplier<List<LedgerEntry>>, FollowUps.Left> record) {
        List<Drop> drops = List.copyOf(newest.drops().keySet());
        List<Shape> shapes =
                newest.copies().stream().map(arrival -> arrival.table().shape()).toList();
        Ownership.require(session, drops);
        // Creating thousands of leaves takes longer than a statement usually may.
        session.allowTimeFor(0);
        List<TableName> names = Lists.transform(shapes, Shape::name);
        Supplier<Map<TableName, Located>> before = Located.findLater(session, names);
        Reshaping reshaping = Reshaper.begin(
                session,
                load.place().topology().segments(),
                shapes,
                Lists.transform(drops, Drop::table),
                newest.views());
        if (reshaping.holdsLocks() || !drops.isEmpty()) {
            LoadSettings.stopWaitingForLocks(session);
        }
        // Keeps writers out, but not readers.
        Located.lock(session, reshaping.holdsLocks() ? Located.find(session, names) : before.get(), "exclusive mode");
        session.guard().ifPresent(Session.Guard::expectRows);
        Replacement replacement = new Replacement(session, load, reshaping);
        replacement.run(newest.copies(), ledger);
        ReshapeOutcome outcome = reshaping.finish();
        load.readers().expose(reshaping.unfrozenViews());
        outcome.gaps().forEach(gap -> refuseIfLasting(gap, newest));
        FollowUps.Left left = new FollowUps.Left(
                report(newest, outcome, replacement.notes()), replacement.loaded(), replacement.leftWithDeadRows());
        record.accept(
                () -> unfinished(
                        session,
                        entries(
                                newest.sealed(version -> load.supply()
                                        .inflow()
                                        .confirm(
                                                load.place().job(),
                                                version,
                                                load.supply().lists(load.place()))),
                                replacement.fingerprints(newest.copies())),
                        outcome.followUps()),
                left);
        return new Restored(
                        Lists.transform(left.report().notes(), LoadReport.Note::text),
                        outcome.followUps(),
                        left.toAnalyze(),
                        left.toVacuum())
                .withNotes(outcome.untilFollowedUp());
    }

    private static LoadReport report(Newest newest, ReshapeOutcome outcome, List<String> moreNotes) {
        Map<String, TableName> unlinked = new HashMap<>();
        outcome.gaps().forEach(gap -> unlinked.put(gap.note(), gap.table()));
        Map<Folder, LoadReport.Version> versions = new LinkedHashMap<>();
        Stream.concat(newest.copies().stream().map(Arrival::version), newest.drops().values().stream())
                .forEach(version -> versions.computeIfAbsent(
                        version.folder(), folder -> new LoadReport.Version(version.names(), version.requests())));
        return new LoadReport(
                List.copyOf(versions.values()),
                Stream.concat(outcome.notes().stream(), moreNotes.stream())
                        .map(note -> new LoadReport.Note(note, unlinked.get(note)))
                        .toList(),
                outcome.followUps());
    }

    /** With both of its ends from one snapshot, a link would fail again however often they were copied. */
    private static void refuseIfLasting(ReshapeOutcome.Gap gap, Newest newest) {
        Multimap<Folder, TableName> names = HashMultimap.create();
        newest.copies()
                .forEach(arrival -> arrival.table()
                        .shape()
                        .relations()
                        .forEach(relation -> names.put(arrival.version().folder(), relation.name())));
        if (names.asMap().values().stream()
                .anyMatch(together -> together.contains(gap.table()) && together.containsAll(gap.targets()))) {
            throw Problem.MISSING_PREREQUISITE.error(
                    gap.table(), gap.link() + " cannot be made: " + gap.reason().getMessage());
        }
    }

    /** The tables that this load has left to a follow-up differ from their versions by Duet's own doing. */
    private static List<LedgerEntry> unfinished(Session session, List<LedgerEntry> entries, Set<TableName> followUps) {
        Map<TableName, LedgerEntry> all =
                new LinkedHashMap<>(followUps.isEmpty() ? Map.of() : Ledger.newest(session, followUps));
        entries.forEach(entry -> all.put(entry.table(), entry));
        return all.values().stream()
                .map(entry -> followUps.contains(entry.table()) ? entry.unfinished() : entry)
                .toList();
    }

    private static List<LedgerEntry> entries(Newest newest, Map<TableName, String> fingerprints) {
        List<LedgerEntry> entries = new ArrayList<>();
        for (Arrival arrival : newest.copies()) {
            TableDump table = arrival.table();
            entries.add(new LedgerEntry(
                    table.name(),
                    arrival.version().version(),
                    arrival.version().source().snapshotAt(),
                    false,
                    table.rows(),
                    Evidence.digestOf(table.shape()),
                    table.parts().stream()
                            .map(part -> LedgerEntry.Loaded.of(part, fingerprints.get(part.table()), table.oid()))
                            .toList()));
        }
        newest.drops()
                .forEach((drop, version) -> entries.add(new LedgerEntry(
                        drop.table(), version.version(), version.source().snapshotAt(), true, 0, "", List.of())));
        return entries;
    }

    private static void requireSameEncoding(Session session, Manifest version) {
        if (!version.source().encoding().equals(session.server().encoding())) {
            throw Problem.REFUSED.error(
                    version.names().get(0),
                    "site " + version.source().site() + " has encoding "
                            + version.source().encoding() + " and " + session.label() + " has "
                            + session.server().encoding()
                            + ", so its bytes cannot be kept");
        }
    }

    private DuetException blame(List<Manifest> versions, Set<TableName> overdue, DuetException refusal) {
        Map<TableName, TableName> owners = new HashMap<>();
        for (Manifest version : versions) {
            version.names().forEach(name -> owners.put(name, name));
            version.tables().forEach(table -> table.parts().forEach(part -> owners.put(part.table(), table.name())));
        }
        return sessions.call(session -> {
            List<Blocker> blockers = Blocker.find(session, owners, false);
            blockers.stream()
                    .filter(blocker -> overdue.contains(blocker.table()))
                    .forEach(blocker -> blocker.end(session));

            return blockers.isEmpty() ? refusal : blockers.get(0).error(session.label());
        });
    }

    static Set<TableName> namesIn(List<Manifest> versions) {
        return versions.stream().flatMap(version -> version.names().stream()).collect(toCollection(TreeSet::new));
    }
}
