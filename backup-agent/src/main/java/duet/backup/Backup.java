package duet.backup;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import duet.formats.Formats;
import duet.formats.Workplace;
import duet.formats.heaps.Baselines;
import duet.formats.rows.Rehearsal;
import duet.model.Drop;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.Source;
import duet.model.TableName;
import duet.model.Topology;
import duet.model.shape.Shape;
import duet.transport.Agents;
import duet.transport.Job;
import duet.transport.host.SpoolCalls;
import duet.warehouse.Blocker;
import duet.warehouse.Located;
import duet.warehouse.Ownership;
import duet.warehouse.Session;
import duet.warehouse.SessionPool;
import duet.warehouse.Turns;
import duet.warehouse.Unreadable;
import duet.warehouse.change.Snapshot;
import duet.warehouse.shape.DependentViews;
import duet.warehouse.site.Ledger;
import duet.warehouse.site.SiteRecord;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Dumps orders in one transaction. Each becomes a version of its own; sharing the transaction only saves time. */
public final class Backup {
    /** The most that several orders may hold between them, since each keeps its locks until all are dumped. */
    public static final long BATCH_BYTES = 64 << 20;

    private final SessionPool sessions;
    private final Agents agents;
    private final long smallTableBytes;
    private final Function<TableName, Optional<String>> whyRows;
    private final @Nullable Baselines baselines;

    /**
     * Tables under {@code smallTableBytes} go as one slice through the coordinator, and those for which {@code whyRows} has a
     * reason go as COPY text. Without baselines, heaps go whole.
     */
    public Backup(
            SessionPool sessions,
            Agents agents,
            long smallTableBytes,
            Function<TableName, Optional<String>> whyRows,
            @Nullable Baselines baselines) {
        this.baselines = baselines;
        this.whyRows = whyRows;
        this.sessions = sessions;
        this.agents = agents;
        this.smallTableBytes = smallTableBytes;
    }

    /** An onlooker needs a single order. */
    public DumpResult dump(Job job, List<DumpOrder> orders, @Nullable Onlooker onlooker) {
        List<TableName> copies =
                orders.stream().flatMap(order -> order.copies().stream()).toList();
        try {
            return Workplace.open(
                    sessions, job, agents, smallTableBytes, place -> dump(place, orders, copies, onlooker));
        } catch (DuetException e) {
            throw e.problem() == Problem.BUSY && e.table().isEmpty() ? blame(copies, e) : e;
        }
    }

    /** Dumps empty temporary tables, which shows that the server's processes reach the agents on every host. */
    public void rehearse(Job job) {
        Workplace.open(sessions, job, agents, smallTableBytes, place -> {
            Rehearsal.run(place);
            return place;
        });
    }

    private DumpResult dump(
            Workplace place, List<DumpOrder> orders, List<TableName> copies, @Nullable Onlooker onlooker) {
        Session session = place.session();
        Map<TableName, Located> located = Located.find(session, copies);
        for (TableName missing : Sets.difference(Set.copyOf(copies), located.keySet())) {
            throw Unreadable.isStandIn(missing)
                    ? Problem.REFUSED.error(missing, Unreadable.NAME)
                    : Problem.FAILED.error(missing, "there is no such table on " + session.label());
        }
        Map<TableName, TableName> roots = Maps.filterEntries(
                Maps.transformValues(located, Located::root),
                entry -> !entry.getKey().equals(entry.getValue()));
        if (!roots.isEmpty()) {
            return new DumpResult.Redirected(Map.copyOf(roots));
        }
        List<Drop> drops =
                orders.stream().flatMap(order -> order.drops().stream()).toList();
        Ownership.require(session, drops);
        Turns.take(
                session,
                Stream.concat(copies.stream(), drops.stream().map(Drop::table)).toList());
        Snapshot snapshot = Snapshot.take(session, located);
        List<Manifest> manifests = write(
                place,
                snapshot,
                newFolders(place, orders.size()),
                orders,
                onlooker,
                () -> {
                    session.commit();
                    Turns.release(session);
                },
                tables -> DependentViews.read(session, tables));
        place.callCoordinator(SpoolCalls.Seal.of(manifests));
        return new DumpResult.Sealed(manifests);
    }

    /** Lends the work one snapshot of the whole database. The {@code first} tables are locked before it is taken. */
    public <T> T underOneSnapshot(Job job, Collection<TableName> first, Function<WholeDatabase, T> work) {
        return Workplace.open(sessions, job, agents, smallTableBytes, place -> {
            T result = work.apply(new WholeDatabase(this, place, first));
            place.session().rollback();
            return result;
        });
    }

    List<Folder> newFolders(Workplace place, int count) {
        SiteRecord site = SiteRecord.read(place.session(), agents.site());
        // A fenced site is dumped when it rejoins, as the last versions of the epoch that it led.
        if (site.role() == SiteRecord.Role.STANDBY) {
            throw Problem.UNAVAILABLE.error(place.session().label() + " is no longer the primary");
        }
        return Ledger.nextVersions(place.session(), site.ledEpoch(), count).stream()
                .map(version -> new Folder(version, place.job().id()))
                .toList();
    }

    List<Manifest> write(
            Workplace place,
            Snapshot snapshot,
            List<Folder> folders,
            List<DumpOrder> orders,
            @Nullable Onlooker onlooker,
            Runnable release,
            Function<List<TableName>, List<Shape>> viewsOn) {
        Session session = place.session();
        Topology topology = place.topology();
        session.allowTimeFor(snapshot.bytes());
        return new VersionWriter(session, snapshot, Formats.dumper(place, baselines), whyRows)
                .write(
                        folders,
                        orders,
                        new Source(
                                agents.site(),
                                snapshot.takenAt(),
                                topology.segments(),
                                session.server().encoding(),
                                List.copyOf(topology.hosts())),
                        onlooker,
                        release,
                        viewsOn);
    }

    private DuetException blame(List<TableName> tables, DuetException refusal) {
        return sessions.call(session -> Blocker.find(session, Maps.toMap(tables, table -> table), true).stream()
                .findFirst()
                .map(blocker -> blocker.error(session.label()))
                .orElse(refusal));
    }
}
