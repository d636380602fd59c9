package duet.formats;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.Topology;
import duet.transport.Agents;
import duet.transport.Job;
import duet.transport.rpc.Call;
import duet.warehouse.Session;
import duet.warehouse.SessionPool;
import duet.warehouse.Topologies;
import java.util.function.Function;

/**
 * Where one transaction dumps or loads.
 *
 * @param smallTableBytes tables under this size go as one slice through the coordinator
 */
public record Workplace(
        Session session, SessionPool sessions, Job job, Agents agents, Topology topology, long smallTableBytes) {
    /** Runs work in a session that is ended if the job fails, or if this process falls silent. */
    @CanIgnoreReturnValue
    public static <T> T open(
            SessionPool sessions, Job job, Agents agents, long smallTableBytes, Function<Workplace, T> work) {
        return sessions.call(session -> {
            Topology topology = Topologies.read(session);
            job.engage(agents, topology.hosts());
            return job.guard(
                    agents,
                    topology,
                    session.backendPid(),
                    session::abort,
                    () -> work.apply(new Workplace(session, sessions, job, agents, topology, smallTableBytes)));
        });
    }

    @CanIgnoreReturnValue
    public <R> R callCoordinator(Call<R> call) {
        return job.call(agents, topology.coordinator(), call);
    }
}
