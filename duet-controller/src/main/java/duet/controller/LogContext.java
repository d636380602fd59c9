package duet.controller;

import com.google.common.base.Joiner;
import duet.model.VersionId;
import duet.schedule.Batch;
import java.util.List;
import org.slf4j.MDC;

/** What a pool's thread is working on. Every line that it logs as JSON carries this. */
final class LogContext {
    private LogContext() {}

    static void enter(Batch batch) {
        MDC.put("stage", batch.lane().stage().label());
        MDC.put("destination", batch.lane().destination());
        MDC.put("table", Joiner.on(", ").join(batch.tables()));
        versions(Batch.versionsOf(batch.tasks()));
    }

    static void versions(List<VersionId> versions) {
        MDC.put("version", Joiner.on(", ").join(versions));
    }
}
