package duet.transport;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import duet.transport.host.SpoolSettings;
import duet.transport.ssh.Hop;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a site's hosts and what to run there.
 *
 * @param addresses where to connect for a host that the catalog names otherwise
 * @param jumpHosts the way into the site, outermost first
 * @param controllerUsesJumpHosts whether the controller is outside the site too
 * @param agentJar a preinstalled agent, or null to have it uploaded
 * @param bandwidth the most bytes a second that are sent to the site, or 0 for no limit
 */
public record SiteHosts(
        String user,
        int port,
        Map<String, String> addresses,
        List<Hop> jumpHosts,
        boolean controllerUsesJumpHosts,
        String java,
        @Nullable String agentJar,
        String bin,
        SpoolSettings spool,
        long bandwidth) {

    List<Hop> routeFromController(String host) {
        return ImmutableList.<Hop>builder()
                .addAll(controllerUsesJumpHosts ? jumpHosts : List.of())
                .add(login(host))
                .build();
    }

    /** Out through the source's jump hosts and in through this site's. One that both name is passed once. */
    List<Hop> routeFrom(SiteHosts source, String host) {
        return ImmutableSet.<Hop>builder()
                .addAll(Lists.reverse(source.jumpHosts))
                .addAll(jumpHosts)
                .add(login(host))
                .build()
                .asList();
    }

    private Hop login(String host) {
        return new Hop(addresses.getOrDefault(host, host), port, user);
    }
}
