package duet.sites;

import com.google.common.collect.Maps;
import com.google.common.io.Resources;
import duet.config.Config;
import duet.config.SiteConfig;
import duet.config.Spelling;
import duet.model.Problem;
import duet.model.Stage;
import duet.model.Threads;
import duet.model.Units;
import duet.transport.AgentLauncher;
import duet.transport.Agents;
import duet.transport.ssh.Credentials;
import duet.warehouse.Database;
import duet.warehouse.SessionPool;
import duet.warehouse.site.SiteRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** The connections to all sites, for one controller's term or one command. */
public final class Sites implements AutoCloseable {
    private static final String AGENT_JAR = "/duet-agent.jar";
    /** How long the other sites may take to contradict one that says it is the primary. */
    private static final Duration SECOND_OPINION = Duration.ofSeconds(2);

    private final Map<String, Site> byName = new LinkedHashMap<>();
    private final List<JumpTunnel> tunnels = new ArrayList<>();

    public Sites(Config config, String applicationName) {

        AgentLauncher launcher = new AgentLauncher(
                Resources.asByteSource(Resources.getResource(Sites.class, AGENT_JAR)),
                config.ssh(),
                config.timeouts().silence(),
                config.archives());
        int sessions =
                16 + Arrays.stream(Stage.values()).mapToInt(config::threadsOf).sum();
        config.sites()
                .forEach((name, site) -> byName.put(
                        name,
                        new Site(
                                site,
                                new SessionPool(reach(site, config.ssh()), applicationName, sessions),
                                new Agents(name, site.hosts(), launcher),
                                config.smallTableBytes(),
                                config.timeouts())));
    }

    public List<Site> all() {
        return List.copyOf(byName.values());
    }

    public Site get(String name) {
        Site site = byName.get(name);
        if (site == null) {
            throw Problem.USAGE.error("there is no site named " + name + "; the configuration has "
                    + String.join(", ", byName.keySet()) + Spelling.suggest(name, byName.keySet()));
        }
        return site;
    }

    /** Asks all sites at once. The primary is the one that says so, unless another knows of a later epoch. */
    public Roles roles() {
        Map<String, CompletableFuture<SiteRecord>> answers =
                Maps.toMap(byName.keySet(), name -> Threads.supply("ask " + name, get(name)::record));
        CompletableFuture<Boolean> enough = CompletableFuture.allOf(
                        answers.values().toArray(CompletableFuture[]::new))
                .handle((all, failure) -> true);
        for (CompletableFuture<SiteRecord> answer : answers.values()) {
            answer.thenAccept(site -> {
                if (site.role() == SiteRecord.Role.PRIMARY) {
                    enough.completeOnTimeout(true, SECOND_OPINION.toMillis(), TimeUnit.MILLISECONDS);
                }
            });
        }
        Threads.await(enough);
        List<SiteRecord> records = answers.values().stream()
                .filter(answer -> answer.isDone() && !answer.isCompletedExceptionally())
                .map(CompletableFuture::join)
                .toList();
        long epoch = records.stream().mapToLong(SiteRecord::epoch).max().orElse(0);
        List<SiteRecord> primaries = records.stream()
                .filter(site -> site.epoch() == epoch && site.role() == SiteRecord.Role.PRIMARY)
                .toList();
        if (primaries.size() != 1) {
            answers.values().forEach(Threads::await);
            throw Problem.UNAVAILABLE.error(Units.count(primaries.size(), "site") + " claim to be the primary of epoch "
                    + epoch
                    + records.stream()
                            .filter(site -> site.successor() != null)
                            .findFirst()
                            .map(site -> ". To finish the switchover, run: duet switchover --to " + site.successor())
                            .orElse(""));
        }
        Site primary = get(primaries.get(0).name());
        Map<String, SiteRecord> answered = Maps.uniqueIndex(records, SiteRecord::name);
        Predicate<Site> former = site -> Optional.ofNullable(answered.get(site.name()))
                .map(record -> !record.canFollow(primary.name()))
                .orElse(site.name().equals(primaries.get(0).upstream()));
        List<Site> others = all().stream().filter(site -> !site.equals(primary)).toList();
        return new Roles(
                primary,
                epoch,
                others.stream().filter(former.negate()).toList(),
                others.stream().filter(former).toList());
    }

    @Override
    public void close() {
        byName.values().forEach(site -> site.agents().close());
        byName.values().forEach(site -> site.sessions().close());
        tunnels.forEach(JumpTunnel::close);
    }

    private Database reach(SiteConfig site, Credentials credentials) {
        if (!site.hosts().controllerUsesJumpHosts()) {
            return site.database();
        }
        JumpTunnel tunnel = new JumpTunnel(site.hosts().jumpHosts(), credentials, site.database());
        tunnels.add(tunnel);
        return tunnel.database();
    }
}
