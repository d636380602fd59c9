package duet.sites;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.io.Resources;
import duet.config.Config;
import duet.model.TextFiles;
import duet.transport.AgentLauncher;
import duet.transport.Fleet;
import java.util.Map;

/** The agents of all sites. The databases of one controller, or of one command, share them. */
public final class Fleets {
    private static final String AGENT_JAR = "/duet-agent.jar";
    private final Map<String, Fleet> bySite;

    public Fleets(Config config) {
        Config home = config.home();
        AgentLauncher launcher = new AgentLauncher(
                Resources.asByteSource(Resources.getResource(Fleets.class, AGENT_JAR)),
                TextFiles.resource(Fleets.class, AGENT_JAR + ".sha256").strip(),
                home.ssh(),
                home.timeouts().silence(),
                home.archives());
        bySite = ImmutableMap.copyOf(
                Maps.transformValues(home.sites(), site -> new Fleet(site.name(), site.hosts(), launcher)));
    }

    Fleet of(String site) {
        return requireNonNull(bySite.get(site));
    }
}
