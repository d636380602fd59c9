package duet.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import duet.archive.host.ArchiveCalls;
import duet.archive.host.ArchiveLocations;
import duet.archive.host.Filer;
import duet.archive.host.Inquiries;
import duet.archive.host.OpenArchives;
import duet.formats.files.host.FileJoiner;
import duet.formats.files.host.FilePacker;
import duet.formats.rows.host.SliceDumper;
import duet.formats.rows.host.SliceFeeder;
import duet.model.Json;
import duet.transport.host.AgentSettings;
import duet.transport.host.ChunkLists;
import duet.transport.host.ChunkReader;
import duet.transport.host.ChunkReceiver;
import duet.transport.host.ChunkSender;
import duet.transport.host.DumpRunner;
import duet.transport.host.Jobs;
import duet.transport.host.Spool;
import duet.transport.host.SpoolCalls;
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
        OpenArchives archives =
                new OpenArchives(Json.read(Lines.read(System.in), ArchiveLocations.class), settings.identity());

        Spool spool = new Spool(settings.spool(), settings.host());
        Jobs jobs = new Jobs(settings.spool());
        CompletableFuture<Peer> controller = new CompletableFuture<>();
        Handlers handlers = new Handlers();
        jobs.serve(handlers);
        SpoolCalls.serve(handlers, spool, jobs);
        DumpRunner.serve(handlers, settings.bin());
        new SliceDumper(spool, jobs).serve(handlers);
        new ChunkSender(spool, jobs, controller::join).serve(handlers);
        ChunkReceiver.serve(handlers, spool, jobs, settings.patience());
        ChunkReader chunks = new ChunkReader(spool, archives::open);
        new SliceFeeder(spool, chunks, jobs).serve(handlers);
        new FilePacker(spool, jobs).serve(handlers);
        new FileJoiner(spool, chunks, jobs).serve(handlers);
        ChunkLists.serve(handlers, spool, archives::open);
        new Filer(spool, archives).serve(handlers);
        ArchiveCalls.serve(handlers, archives);
        Inquiries.serve(handlers, archives);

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
