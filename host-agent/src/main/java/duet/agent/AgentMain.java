package duet.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import duet.archive.host.ArchiveLocations;
import duet.model.Json;
import duet.transport.host.AgentSettings;
import duet.transport.host.ChunkSender;
import duet.transport.host.Jobs;
import duet.transport.rpc.Handlers;
import duet.transport.rpc.Lines;
import duet.transport.rpc.Peer;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.CompletableFuture;

/** Serves one controller on the standard streams, and exits when that controller hangs up or falls silent. */
public final class AgentMain {
    private AgentMain() {}

    public static void main(String[] arguments) throws IOException {
        System.setProperty("slf4j.internal.verbosity", "error");
        OutputStream out = new FileOutputStream(FileDescriptor.out);
        // A library's stray print must not end up between frames.
        System.setOut(System.err);
        AgentSettings settings = Json.read(Lines.read(System.in), AgentSettings.class);
        ArchiveLocations archives = Json.read(Lines.read(System.in), ArchiveLocations.class);
        Jobs jobs = new Jobs(settings.spool());
        CompletableFuture<Peer> controller = new CompletableFuture<>();
        Handlers handlers = new Services(settings, archives, jobs, new ChunkSender(jobs, controller::join)).handlers();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            jobs.abandonAll();
            ProcessHandle.current().descendants().forEach(ProcessHandle::destroy);
        }));
        out.write((AgentSettings.GREETING + "\n").getBytes(UTF_8));
        controller.complete(Peer.open("the controller", System.in, out, handlers, settings.patience()));
        controller.join().ended().join();
        System.exit(0);
    }
}
