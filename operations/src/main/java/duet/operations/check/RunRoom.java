package duet.operations.check;

import static java.util.Comparator.comparing;

import com.google.common.collect.Sets;
import duet.config.Config;
import duet.model.Problem;
import duet.model.Units;
import duet.sites.Census;
import duet.sites.Site;
import duet.state.Readings;
import duet.state.StateOwner;
import duet.transport.Job;
import duet.transport.host.SpoolCalls;
import duet.warehouse.UserTables;
import duet.warehouse.site.RunSize;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Whether a site, as a standby, can publish a run: it loads all of its tables in one transaction, from its spools. */
final class RunRoom {
    private RunRoom() {}

    /** Throws if the largest run so far would not fit. Otherwise it says how one of all the tables would. */
    static String describe(Config config, Site site, List<Site> all) {
        RunSize allowed = site.sessions().call(RunSize::allowedBy);
        Map<String, Long> largest = StateOwner.attempt(
                        config, "duet check", Census.PATIENCE, state -> new Readings(state).all())
                .value()
                .orElse(Map.of());
        long spools = spoolsOf(site);
        Optional<String> excess = new RunSize(
                        largest.getOrDefault(Readings.RUN_LOCKS, 0L),
                        largest.getOrDefault(Readings.RUN_APPEND_OPTIMIZED, 0L))
                .excessOver(allowed)
                .or(() -> RunSize.excessOverSpool(largest.getOrDefault(Readings.RUN_BYTES, 0L), spools));
        if (excess.isPresent()) {
            throw Problem.REFUSED.error("it cannot publish a run like the largest so far: " + excess.get());
        }
        RunSize ofAll = all.stream()
                .map(any -> any.sessions()
                        .call(session ->
                                RunSize.of(session, Sets.filter(UserTables.list(session), config.tables()::matches))))
                .max(comparing(RunSize::locks))
                .orElseThrow();
        return "a run may take " + Units.bytes(spools) + " in the spools and " + Units.count(allowed.locks(), "lock")
                + ofAll.excessOver(allowed)
                        .map(why -> ". That is TOO FEW for a run of all tables: " + why)
                        .orElse(", enough for all tables");
    }

    private static long spoolsOf(Site site) {
        try (Job job = site.newProbe()) {
            return site.topology().hosts().stream()
                    .map(host -> job.call(site.agents(), host, new SpoolCalls.ListSpool()))
                    .mapToLong(spool -> spool.used() + spool.room())
                    .sum();
        }
    }
}
