package duet.transport.host;

import duet.model.InstallationId;
import java.time.Duration;

/**
 * What an agent is told at its start, as the first line of its input. No later message can widen it.
 *
 * @param identity whom it works for
 * @param bin the folder of pg_dump, or empty if it is on the path
 * @param patience how long the controller, or a link, may be silent
 */
public record AgentSettings(String host, InstallationId identity, SpoolSettings spool, String bin, Duration patience) {
    /** The agent's first line. Whatever a login script printed before it is skipped. */
    public static final String GREETING = "duet agent ready";
}
