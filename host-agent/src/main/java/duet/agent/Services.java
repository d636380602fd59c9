package duet.agent;

import duet.archive.host.ArchiveCalls;
import duet.archive.host.ArchiveLocations;
import duet.archive.host.Filer;
import duet.archive.host.Inquiries;
import duet.archive.host.OpenArchives;
import duet.formats.files.host.FileJoiner;
import duet.formats.files.host.FilePacker;
import duet.formats.rows.host.SliceDumper;
import duet.formats.rows.host.SliceFeeder;
import duet.model.InstallationId;
import duet.model.Problem;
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
import java.io.IOException;
import java.util.List;

/** All that an agent answers. Each database has its own part of the spool and of the archives, and they share the rest. */
record Services(AgentSettings settings, ArchiveLocations locations, Jobs jobs, ChunkSender sender) {
    Handlers handlers() throws IOException {
        Spool spool = new Spool(settings.spool(), settings.host());
        return serve(
                new Handlers(database -> of(database, spool)), spool, new OpenArchives(locations, settings.identity()));
    }

    private Handlers of(String database, Spool whole) {
        try {
            return serve(
                    new Handlers(),
                    new Spool(whole, database),
                    new OpenArchives(
                            locations.of(database),
                            new InstallationId(settings.identity().id(), List.of(database))));
        } catch (IOException e) {
            throw Problem.UNAVAILABLE.error("cannot make the spool of database " + database + ": " + e, e);
        }
    }

    private Handlers serve(Handlers handlers, Spool spool, OpenArchives archives) throws IOException {
        jobs.serve(handlers);
        SpoolCalls.serve(handlers, spool, jobs);
        DumpRunner.serve(handlers, settings.bin());
        new SliceDumper(spool, jobs).serve(handlers);
        sender.serve(handlers, spool);
        ChunkReceiver.serve(handlers, spool, jobs, settings.patience());
        ChunkReader chunks = new ChunkReader(spool, archives::open);
        new SliceFeeder(spool, chunks, jobs).serve(handlers);
        new FilePacker(spool, jobs).serve(handlers);
        new FileJoiner(spool, chunks, jobs).serve(handlers);
        ChunkLists.serve(handlers, spool, archives::open);
        new Filer(spool, archives).serve(handlers);
        ArchiveCalls.serve(handlers, archives);
        Inquiries.serve(handlers, archives);
        return handlers;
    }
}
