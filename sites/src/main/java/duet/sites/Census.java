package duet.sites;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.Problem;
import duet.model.Threads;
import duet.model.Units;
import duet.warehouse.site.SiteRecord;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** What the sites say of themselves, whether or not there is a primary among them. All are asked at once. */
public final class Census {
    /** How long a site may take that nothing depends on. */
    public static final Duration PATIENCE = Duration.ofSeconds(3);

    /** How long the other sites may take to contradict one that says it is the primary. */
    private static final Duration SECOND_OPINION = Duration.ofSeconds(2);

    private final Map<Site, CompletableFuture<Optional<Standing>>> answers;

    private Census(List<Site> sites) {
        answers = Maps.toMap(sites, site -> Threads.supply("ask " + site.name(), site::standing));
    }

    /** Waits for every site, and throws if one cannot answer. */
    public static Census ofAll(List<Site> sites) {
        Census census = new Census(sites);
        census.answers.values().forEach(Threads::await);
        return census;
    }

    /** Gives each site {@link #PATIENCE}, and the {@code needed} ones as long as they take. */
    public static Census ofThoseAwake(List<Site> sites, Site... needed) {
        Census census = new Census(sites);
        Threads.await(census.allIn().completeOnTimeout(true, PATIENCE.toMillis(), TimeUnit.MILLISECONDS));
        for (Site site : needed) {
            site.admit(Threads.await(census.answerOf(site)));
        }
        return census.closed(PATIENCE);
    }

    /** Waits for every site, but only briefly once one has said that it is the primary. */
    static Census untilAPrimary(List<Site> sites) {
        Census census = new Census(sites);
        CompletableFuture<Boolean> enough = census.allIn();
        for (CompletableFuture<Optional<Standing>> answer : census.answers.values()) {
            answer.thenAccept(site -> {
                if (site.isPresent() && site.get().record().role() == SiteRecord.Role.PRIMARY) {
                    enough.completeOnTimeout(true, SECOND_OPINION.toMillis(), TimeUnit.MILLISECONDS);
                }
            });
        }
        Threads.await(enough);
        return census.closed(SECOND_OPINION);
    }

    /** Throws if the site has not answered, lacks Duet or is another installation's. */
    @CanIgnoreReturnValue
    public SiteRecord record(Site site) {
        return site.admit(Threads.await(answerOf(site)));
    }

    /** Empty if the site has not answered or lacks Duet. Whose it is has not been checked. */
    public Optional<Standing> standing(Site site) {
        return answerOf(site).exceptionally(failure -> Optional.empty()).join();
    }

    /** The sites that have answered and have Duet, the one with the best claim to lead first. */
    public List<Site> installed() {
        Function<Site, SiteRecord> record = site -> standing(site).orElseThrow().record();
        return answers.keySet().stream()
                .filter(site -> standing(site).isPresent())
                .sorted(comparing(
                        record, comparing(SiteRecord::epoch).reversed().thenComparing(SiteRecord::role)))
                .toList();
    }

    /** Those of the {@link #installed} sites. Throws unless they are of one installation. */
    @CanIgnoreReturnValue
    public List<SiteRecord> records() {
        return installed().stream().map(this::record).toList();
    }

    /** Whether every site has answered, and none has Duet. */
    public boolean isBlank() {
        return installed().isEmpty()
                && answers.values().stream().noneMatch(CompletableFuture::isCompletedExceptionally);
    }

    private CompletableFuture<Optional<Standing>> answerOf(Site site) {
        return requireNonNull(answers.get(site));
    }

    private CompletableFuture<Boolean> allIn() {
        return CompletableFuture.allOf(answers.values().toArray(CompletableFuture[]::new))
                .handle((all, failure) -> true);
    }

    /** A late answer must not change what callers have been told. */
    private Census closed(Duration waited) {
        answers.forEach((site, answer) -> answer.completeExceptionally(
                Problem.UNAVAILABLE.error("site " + site.name() + " did not answer within " + Units.duration(waited))));
        return this;
    }
}
