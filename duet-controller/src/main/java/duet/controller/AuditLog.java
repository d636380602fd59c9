package duet.controller;

import static java.util.Objects.requireNonNullElse;

import duet.state.Audit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes operators' commands into the controller's log. */
record AuditLog(Audit audit) implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);

    @Override
    public void run() {
        audit.takeNews()
                .forEach(deed -> LOG.info(
                        "{} on {} ran {} at {}: {}",
                        deed.operator(),
                        deed.host(),
                        deed.command(),
                        deed.startedAt(),
                        requireNonNullElse(deed.result(), "started")));
    }
}
