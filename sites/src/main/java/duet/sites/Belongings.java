package duet.sites;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.archive.host.Filer;
import duet.archive.host.Inquiries;
import duet.config.Config;
import duet.model.InstallationId;
import duet.model.JobId;
import duet.transport.Job;
import duet.transport.rpc.Call;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** A configuration's spools and archives, and whose each says that it is. */
public final class Belongings {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Config config;
    private final List<Site> sites;
    private final Site primary;

    /** One spool or archive. */
    public record Place(String name, InstallationId owner) {}

    private record Spool(Site site, String host) {}

    /** Archives are reached through the primary's agent. */
    public Belongings(Config config, List<Site> sites, Site primary) {
        this.config = config;
        this.sites = sites;
        this.primary = primary;
    }

    /** Those that have an owner. A host that is away is left out: its agent's start will ask it. */
    public List<Place> spools() {
        return onEachSpool(spool -> new Place(
                        spool.site().agents().spoolOn(spool.host()),
                        spool.site().agents().spoolOwner(spool.host())))
                .stream()
                .flatMap(attempt -> attempt.value().stream())
                .filter(place -> place.owner().id() != null)
                .toList();
    }

    /** Those that exist. */
    public List<Place> archives() {
        List<Place> places = new ArrayList<>();
        config.archives()
                .byName()
                .forEach((name, location) -> Optional.ofNullable(
                                call(new Inquiries.AskOwner(name)).identity())
                        .ifPresent(owner -> places.add(new Place("the archive at " + location, owner))));
        return places;
    }

    /** Makes them all this installation's, whosever they were. */
    public void give(InstallationId owner, Consumer<String> report) {
        onEachSpool(spool -> {
                    spool.site().agents().giveSpool(spool.host(), owner);
                    return spool;
                })
                .forEach(attempt -> attempt.failure().ifPresent(why -> report.accept("spool: not marked: " + why)));
        config.archives().byName().forEach((name, location) -> {
            call(new Filer.CreateArchive(name, owner));
            report.accept("archive " + name + ": ready at " + location);
        });
    }

    public void noteDatabases(List<String> further) {
        config.archives().names().forEach(name -> call(new Filer.NoteDatabases(name, further)));
    }

    /** For sites that have no id: that of the first of these owners to know the primary's database, or else a new one. */
    public InstallationId inherit(Stream<InstallationId> owners) {
        return new InstallationId(
                owners.filter(owner -> owner.id() != null
                                && owner.databases()
                                        .contains(primary.config().database().name()))
                        .findFirst()
                        .map(InstallationId::id)
                        .orElseGet(() -> JobId.random().value()),
                config.databases());
    }

    /** Spools are the home database's business. */
    private <T> List<Attempt<T>> onEachSpool(Function<Spool, T> work) {
        return sites.stream()
                .filter(Site::isHome)
                .flatMap(site -> site.possibleHosts().stream().map(host -> new Spool(site, host)))
                .map(spool ->
                        new Attempt<>(spool.site().agents().spoolOn(spool.host()), PATIENCE, () -> work.apply(spool)))
                .toList();
    }

    @CanIgnoreReturnValue
    private <R> R call(Call<R> call) {
        try (Job job = primary.newJob()) {
            return job.call(primary.agents(), primary.topology().coordinator(), call);
        }
    }
}
