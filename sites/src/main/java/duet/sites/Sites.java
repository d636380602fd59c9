package duet.sites;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import duet.config.Config;
import duet.config.SiteConfig;
import duet.config.Spelling;
import duet.model.InstallationId;
import duet.model.Problem;
import duet.model.Stage;
import duet.model.Units;
import duet.transport.Agents;
import duet.transport.ssh.Credentials;
import duet.warehouse.Database;
import duet.warehouse.SessionPool;
import duet.warehouse.site.SiteRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The connections to all sites, for one controller's term or one command. */
public final class Sites implements AutoCloseable {

    private final Map<String, Site> byName = new LinkedHashMap<>();
    private final List<JumpTunnel> tunnels = new ArrayList<>();
    private final Map<String, Database> reached = new HashMap<>();
    private final Membership membership;

    public Sites(Config config, String applicationName) {
        this(config, applicationName, new Fleets(config));
    }

    public Sites(Config config, String applicationName, Fleets fleets) {
        int sessions =
                16 + Arrays.stream(Stage.values()).mapToInt(config::threadsOf).sum();
        membership = new Membership(config.databases());
        config.sites().forEach((name, site) -> {
            Database database = reach(site, config.ssh());
            reached.put(name, database);
            SessionPool pool = new SessionPool(database, applicationName, sessions);
            Agents agents = new Agents(
                    fleets.of(name),
                    config.isFurther() ? config.database() : "",
                    () -> ofAgents(config, membership.of(site, pool), name));
            byName.put(
                    name,
                    new Site(
                            site,
                            pool,
                            agents,
                            membership,
                            config.smallTableBytes(),
                            config::whyRows,
                            config.timeouts(),
                            !config.isFurther()));
        });
    }

    /** An agent is started as the home database's, whichever database needs it first. */
    private InstallationId ofAgents(Config config, InstallationId ofSite, String site) {
        Config home = config.home();
        String id = ofSite.id() == null && home.cluster().maybeSeveral()
                ? identity().id()
                : ofSite.id();
        return new InstallationId(
                id,
                id == null
                        ? List.of(requireNonNull(home.sites().get(site))
                                .database()
                                .name())
                        : home.databases());
    }

    /** As far as the sites that were asked so far know it. */
    public InstallationId identity() {
        return membership.identity();
    }

    /** The way to a site's database, for a session outside its pool. */
    public Database databaseOf(String site) {
        return requireNonNull(reached.get(site));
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
        Census census = Census.untilAPrimary(all());
        List<SiteRecord> records = census.records();
        long epoch = records.stream().mapToLong(SiteRecord::epoch).max().orElse(0);
        List<SiteRecord> primaries = records.stream()
                .filter(site -> site.epoch() == epoch && site.role() == SiteRecord.Role.PRIMARY)
                .toList();
        if (primaries.size() != 1) {
            all().forEach(census::record);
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
