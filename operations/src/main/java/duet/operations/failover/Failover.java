package duet.operations.failover;

import static java.util.Comparator.comparing;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import duet.config.Config;
import duet.model.Json;
import duet.model.Problem;
import duet.model.Run;
import duet.model.TableName;
import duet.model.Units;
import duet.sites.Attempt;
import duet.sites.Census;
import duet.sites.Roles;
import duet.sites.SchemaCarrier;
import duet.sites.Site;
import duet.sites.Sites;
import duet.sites.roles.Fence;
import duet.sites.roles.Following;
import duet.warehouse.Session;
import duet.warehouse.schema.SchemaReport;
import duet.warehouse.schema.SchemaSync;
import duet.warehouse.schema.SyncOptions;
import duet.warehouse.site.Kinship;
import duet.warehouse.site.LedgerEntry;
import duet.warehouse.site.Outstanding;
import duet.warehouse.site.Promotion;
import duet.warehouse.site.PublishedRuns;
import duet.warehouse.site.RequestQueue;
import duet.warehouse.site.SequenceMargin;
import duet.warehouse.site.SiteRecord;
import duet.warehouse.site.WithheldLogins;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Promotes a site whose primary is gone. Only that site has to answer. */
public final class Failover {
    private static final Duration FENCING = Duration.ofSeconds(5);
    private static final Duration LAST_SYNC = Duration.ofSeconds(8);
    private static final Duration LISTING = Duration.ofSeconds(15);

    private final Config config;
    private final Sites sites;
    private final Site target;
    private final Consumer<String> say;
    private final Candidacy candidacy;
    private final @Nullable SetBack setBack;

    /**
     * How it went.
     *
     * @param promotion empty in a preview
     * @param setBack set if a restore point was asked for
     * @param failures hooks that failed, and that the same command runs again
     */
    @JsonPropertyOrder({"promoted", "fenced"})
    public record Outcome(
            @JsonIgnore Optional<Promotion> promotion,
            LossReport loss,
            @Nullable SetBack setBack,
            List<String> failures) {
        @JsonProperty
        public boolean promoted() {
            return promotion.isPresent();
        }

        @JsonProperty
        public boolean fenced() {
            return promotion.filter(Promotion::fenced).isPresent();
        }
    }

    /** What the other sites that answer can add to the target's own knowledge. */
    private record Hearsay(List<Outstanding.Owed> queued, Map<String, Map<TableName, LedgerEntry>> ledgers) {}

    /** With a {@code point}, the site is taken back to that, and no version that has arrived is loaded. */
    public Failover(Config config, Sites sites, Site target, @Nullable String point, Consumer<String> say) {
        this.config = config;
        this.sites = sites;
        this.target = target;
        this.say = say;
        candidacy = Candidacy.of(config, sites, target);
        setBack = point == null ? null : SetBack.plan(config, target, point);
        candidacy.sayClosedWays(sites, say);
        if (candidacy.target().role() == SiteRecord.Role.FENCED) {
            say.accept("Site " + target.name()
                    + " is a former primary that never rejoined. It has nothing of what was written on site "
                    + oldPrimary() + " since that was promoted.");
        }
    }

    /** Whether an earlier run has got past the promotion, so that nothing is left to lose. */
    public boolean isPromoted() {
        return candidacy.targetLeads();
    }

    /** What {@link #run} would lose, provided that the versions that have arrived can be loaded. */
    public Outcome preview(boolean now) {
        if (isPromoted()) {
            return outcome(recorded(), List.of());
        }
        Attempt<ArrivedVersions> listing = new Attempt<>("site " + target.name(), LISTING, () -> {
            ArrivedVersions arrived = new ArrivedVersions(config, target);
            if (loads(now)) {
                arrived.preview(LISTING);
            }
            return arrived;
        });
        Hearsay hearsay = listen();
        ArrivedVersions arrived = listing.value().orElseGet(() -> new ArrivedVersions(config, target));
        Stream.concat(listing.failure().stream(), arrived.failures().stream())
                .forEach(why -> say.accept("Cannot tell of all versions that have arrived: " + why));
        LastAccess access = lastAccess(now, true);
        return new Outcome(
                Optional.empty(),
                target.sessions().call(session -> report(session, hearsay, arrived, access)),
                setBack,
                List.of());
    }

    private boolean loads(boolean now) {
        return !now && setBack == null && !config.failover().applyFor().isZero();
    }

    /** With {@code now}, versions that have arrived are not loaded. */
    public Outcome run(boolean now, Lockstep all) {
        List<String> failures = new ArrayList<>();
        Promotion promotion;
        if (isPromoted()) {
            promotion = recorded();
            say.accept("Site " + target.name() + " is the primary already.");
            if (!promotion.finished() && !promotion.planned()) {
                hooks(promotion.formerPrimary(), promotion.epoch()).fence().ifPresent(failures::add);
            }
            if (fenceRivals(promotion.formerPrimary(), promotion.epoch())) {
                String former = promotion.formerPrimary();
                target.sessions().run(session -> Promotion.markFenced(session, former));
                promotion = recorded();
            }
        } else {
            LastAccess access = lastAccess(now, false);
            boolean fenced = fenceRivals(oldPrimary(), candidacy.epoch() + 1);
            Hearsay hearsay = listen();
            // The one fence hook may end the old site, and must come before any database is promoted.
            all.meet();
            hooks(oldPrimary(), candidacy.epoch() + 1).fence().ifPresent(failures::add);
            all.meet();
            ArrivedVersions arrived = new ArrivedVersions(config, target);
            if (loads(now)) {
                arrived.load(config.failover().applyFor());
                arrived.failures().forEach(why -> say.accept("Not loaded: " + why));
            }
            promotion = target.sessions()
                    .call(session -> Promotion.make(
                            session,
                            target.name(),
                            before -> promotion(session, before, report(session, hearsay, arrived, access), fenced)));
        }
        // A further database is finished before the others are, and the home database tells when all is over.
        if (setBack != null && !(promotion.finished() && config.isFurther())) {
            if (promotion.finished()) {
                throw Problem.USAGE.error(
                        "this failover is over, and its site may have been written to since. To go back to a restore point now, run: duet archive restore --all --point");
            }
            // Before the hook sends anybody here.
            setBack.run(config, target);
        }
        Shortfalls shortfalls = all.awaitOthers(target).withHooks(failures);
        return outcome(
                promotion,
                Aftermath.complete(config, sites, target, promotion, candidacy.followers(), shortfalls, say));
    }

    private LastAccess lastAccess(boolean now, boolean dryRun) {
        return new LastAccess(target, now ? List.of() : lastSyncs(dryRun), say);
    }

    /** A primary that still answers has the last word on roles, grants and the drops that are due. */
    private List<SchemaReport> lastSyncs(boolean dryRun) {
        return candidacy.rivals().stream()
                .filter(old -> old.role() == SiteRecord.Role.PRIMARY
                        && Following.follows(
                                candidacy.target(), new Roles(sites.get(old.name()), old.epoch(), List.of())))
                .map(old -> new Attempt<>(
                        "site " + old.name(),
                        LAST_SYNC,
                        () -> SchemaCarrier.carry(
                                config.drops(),
                                new Roles(sites.get(old.name()), old.epoch(), List.of(target)),
                                target,
                                new SchemaSync()::access,
                                SyncOptions.Occasion.ROUTINE,
                                dryRun)))
                .flatMap(sync -> {
                    sync.failure().ifPresent(why -> say.accept("Roles and grants stay as of the last sync: " + why));
                    return sync.value().stream();
                })
                .toList();
    }

    private Promotion promotion(Session session, SiteRecord before, LossReport loss, boolean fenced) {
        if (before.epoch() != candidacy.target().epoch()) {
            throw Problem.REFUSED.error(before.describe() + " by now. Another promotion came first");
        }
        // Each promotion that this site has missed has moved the sequences on elsewhere.

        long promotions = loss.epoch() - (before.role() == SiteRecord.Role.FENCED ? before.ledEpoch() : before.epoch());
        // In a session of its own, so that the sequences' locks do not add up.
        List<TableName> heldBack = target.sessions()
                .call(other -> SequenceMargin.advance(
                        other,
                        com.google.common.math.LongMath.saturatedMultiply(
                                config.failover().sequenceMargin(), promotions)));
        if (!heldBack.isEmpty()) {
            say.accept("Too near their end for the whole margin, and moved half way there: " + Units.some(heldBack));
        }
        // If it was a primary before, the state has written off the requests in its queue.
        RequestQueue.renumber(session, loss.epoch());
        WithheldLogins.give(session);
        return new Promotion(
                loss.epoch(),
                Promotion.Kind.FAILOVER,
                loss.oldPrimary(),
                Json.write(loss),
                fenced ? Set.of(Promotion.Step.FENCE) : Set.of());
    }

    /** Returns whether the old primary is fenced now. */
    private boolean fenceRivals(String oldPrimary, long epoch) {
        boolean fenced = false;
        for (SiteRecord rival : candidacy.rivals()) {
            Optional<String> failure = Attempt.to(
                            "site " + rival.name(),
                            FENCING,
                            () -> Fence.raise(sites.get(rival.name()), target.name(), epoch))
                    .failure();
            say.accept(failure.map(why -> "Could not fence site " + rival.name() + ": " + why)
                    .orElse("Fenced site " + rival.name() + "."));
            fenced |= failure.isEmpty() && rival.name().equals(oldPrimary);
        }
        return fenced;
    }

    private Hearsay listen() {
        Map<SiteRecord, Attempt<Map<TableName, LedgerEntry>>> asked =
                Maps.toMap(candidacy.followers(), site -> ask(site, Kinship::ledgerOf));
        List<Outstanding.Owed> queued = candidacy.rivals().stream()
                .filter(site -> site.name().equals(oldPrimary()))
                .flatMap(site -> ask(site, Outstanding::queuedRoots).value().orElse(List.of()).stream())
                .filter(request -> target.config().tables().matches(request.table()))
                .toList();
        Map<String, Map<TableName, LedgerEntry>> ledgers = new TreeMap<>();
        asked.forEach((site, attempt) -> attempt.value().ifPresent(ledger -> ledgers.put(site.name(), ledger)));
        return new Hearsay(queued, ledgers);
    }

    private <T> Attempt<T> ask(SiteRecord site, Function<Session, T> question) {
        return new Attempt<>(
                "site " + site.name(),
                Census.PATIENCE,
                () -> sites.get(site.name()).sessions().call(question));
    }

    private LossReport report(Session session, Hearsay hearsay, ArrivedVersions arrived, LastAccess access) {
        Map<TableName, LedgerEntry> ledger = LossReport.with(Kinship.ledgerOf(session), arrived.entries().stream());
        access.add(arrived.access());
        Outstanding note = Outstanding.read(session);
        List<LossReport.Stale> stale = LossReport.stale(
                Stream.concat(note.requests().stream(), hearsay.queued().stream())
                        .toList(),
                ledger);
        Set<UUID> published = Sets.union(
                arrived.runs(),
                PublishedRuns.among(session, Lists.transform(note.watch().runs(), Run::id)));
        List<LossReport.Newer> newer = new ArrayList<>();
        hearsay.ledgers()
                .forEach((site, theirs) -> new TreeMap<>(theirs).forEach((table, entry) -> {
                    LedgerEntry own = ledger.get(table);
                    if (own == null ? !entry.dropped() : entry.snapshotAt().isAfter(own.snapshotAt())) {
                        newer.add(new LossReport.Newer(table, site, entry.snapshotAt()));
                    }
                }));
        return new LossReport(
                oldPrimary(),
                target.name(),
                candidacy.epoch() + 1,
                candidacy.rivals().stream().anyMatch(site -> site.role() == SiteRecord.Role.PRIMARY),
                note.polledAt(),
                stale,
                stale.stream()
                        .flatMap(table -> table.runs().stream())
                        .distinct()
                        .sorted()
                        .toList(),
                newer,
                access.changes(session),
                access.departed(session),
                access.readers(),
                note.watch().lookedAt(),
                note.watch().runs().stream()
                        .filter(run -> !published.contains(run.id()))
                        .toList(),
                arrived.fetched());
    }

    /** The site with the latest claim, of those that answer or that one of them follows. */
    private String oldPrimary() {
        return Stream.concat(Stream.of(candidacy.target()), candidacy.others().stream())
                .sorted(comparing(SiteRecord::epoch).reversed())
                .flatMap(site ->
                        Stream.ofNullable(site.role() == SiteRecord.Role.PRIMARY ? site.name() : site.upstream()))
                .filter(name -> !name.equals(target.name()))
                .findFirst()
                .or(() -> sites.all().stream()
                        .map(Site::name)
                        .filter(name -> !name.equals(target.name()))
                        .findFirst())
                .orElseThrow(() -> Problem.USAGE.error("site " + target.name() + " is the only one"));
    }

    private Hooks hooks(String oldPrimary, long epoch) {
        return new Hooks(config.failover(), Promotion.Kind.FAILOVER, oldPrimary, target.name(), epoch);
    }

    private Promotion recorded() {
        return target.sessions()
                .call(session -> Promotion.find(session, candidacy.epoch()))
                .filter(promotion -> !promotion.planned())
                .orElseThrow(() -> Problem.USAGE.error("site " + target.name() + " is the primary already"));
    }

    private Outcome outcome(Promotion promotion, List<String> failures) {
        return new Outcome(Optional.of(promotion), Json.read(promotion.report(), LossReport.class), setBack, failures);
    }
}
