package duet.transport.host;

import duet.model.Folder;
import duet.model.JobId;
import duet.model.Manifest;
import duet.transport.rpc.Call;
import duet.transport.rpc.Handlers;
import java.io.IOException;
import java.util.List;

/** Tells the controller what the spool holds, and removes what the controller no longer needs. */
public final class SpoolCalls {
    private SpoolCalls() {}

    /** Things in a spool: folders of chunks, sealed manifests, and jobs that left pipes behind. */
    public record Contents(List<Folder> chunks, List<Folder> manifests, List<JobId> pipes) {
        public boolean isEmpty() {
            return chunks.isEmpty() && manifests.isEmpty() && pipes.isEmpty();
        }
    }

    /** What is in a spool, its size, and the bytes that may still be added. */
    public record Listing(Contents contents, long used, long room) {}

    /** Asks for a listing. */
    public record ListSpool() implements Call<Listing> {
        @Override
        public Class<Listing> replyType() {
            return Listing.class;
        }
    }

    /** Reserves room for plain files in the place of these pipes, each of at most its size. */
    public record AllowFiles(List<Pipe> files, List<Long> mostBytes) implements Call<Permission> {
        @Override
        public Class<Permission> replyType() {
            return Permission.class;
        }
    }

    /** For how many of them, from the first on, there was room. */
    public record Permission(int files) {}

    /** Removes things. */
    public record Sweep(Contents dead) implements Call.Order {}

    /** Stores manifests, given as JSON, beside their chunks. */
    public record Seal(List<Sealed> manifests) implements Call.Order {
        public static Seal of(List<Manifest> manifests) {
            return new Seal(manifests.stream()
                    .map(manifest -> new Sealed(manifest.folder(), manifest.toJson()))
                    .toList());
        }
    }

    /** A manifest's text. */
    public record Sealed(Folder folder, String json) {}

    /** Asks for a sealed manifest. */
    public record ReadManifest(Folder folder) implements Call<Manifest> {
        @Override
        public Class<Manifest> replyType() {
            return Manifest.class;
        }
    }

    public static void serve(Handlers handlers, Spool spool, Jobs jobs) {
        handlers.answer(ListSpool.class, call -> list(spool, jobs));
        handlers.answer(ReadManifest.class, call -> spool.manifest(call.folder()));
        handlers.answer(AllowFiles.class, call -> {
            int files = 0;
            jobs.claim(call.files());
            while (files < call.files().size()
                    && jobs.reserve(
                            call.files().get(files).job(),
                            spool,
                            call.mostBytes().get(files))) {
                files++;
            }
            return new Permission(files);
        });
        handlers.obey(Sweep.class, order -> sweep(order.dead(), spool, jobs));
        handlers.obey(Seal.class, order -> {
            for (Sealed manifest : order.manifests()) {
                spool.seal(manifest.folder(), manifest.json());
            }
        });
    }

    private static Listing list(Spool spool, Jobs jobs) throws IOException {
        Contents contents = new Contents(spool.list(false), spool.list(true), jobs.orphans());
        if (contents.isEmpty()) {
            spool.recount();
        }
        return new Listing(contents, spool.used(), spool.room());
    }

    private static void sweep(Contents dead, Spool spool, Jobs jobs) throws IOException {
        for (JobId job : dead.pipes()) {
            jobs.removePipesOf(job);
        }
        for (Folder folder : dead.manifests()) {
            spool.removeManifest(folder);
        }
        for (Folder folder : dead.chunks()) {
            spool.removeChunks(folder);
        }
    }
}
