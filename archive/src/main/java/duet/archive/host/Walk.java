package duet.archive.host;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.Chunk;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.Manifest;
import duet.model.Pages;
import duet.model.Piece;
import duet.model.SliceList;
import duet.transport.host.ChunkLists;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Goes through manifests and chunks side by side, in no particular order, but holds one large manifest or list at most. */
public final class Walk {
    private static final int LARGE_MANIFEST_BYTES = 256 << 10;

    private final Archive archive;
    private final Semaphore largeManifest = new Semaphore(1);
    private final Semaphore largeList = new Semaphore(1);

    Walk(Archive archive) {
        this.archive = archive;
    }

    /** Throws at the first that is unreadable. */
    public void manifests(Iterable<Folder> versions, SideBySide.Step<Manifest> step) throws IOException {
        manifests(versions, step, (version, damage) -> {
            throw damage;
        });
    }

    public void manifests(
            Iterable<Folder> versions, SideBySide.Step<Manifest> step, BiConsumer<Folder, DuetException> unreadable)
            throws IOException {
        SideBySide.forEach(versions, version -> {
            if (!visitUnder(LARGE_MANIFEST_BYTES, version, step, unreadable)) {
                alone(largeManifest, version, large -> visitUnder(Integer.MAX_VALUE, large, step, unreadable));
            }
        });
    }

    /** Lists are chunks too. Each is visited before it is read, so a step may mend it. One that is unreadable throws. */
    public void chunks(Stream<Piece> pieces, SideBySide.Step<Chunk> step) throws IOException {
        List<Piece> all = pieces.toList();
        SideBySide.forEach(Iterables.concat(Lists.transform(all, Piece::files)), step);
        SideBySide.Step<List<SliceList>> visit = page -> SideBySide.forEach(chunksIn(page), step);
        for (List<SliceList> page : Pages.of(
                ImmutableList.copyOf(Iterables.filter(all, SliceList.class)),
                SliceList::chunkCount,
                Piece.CHUNKS_PER_PAGE)) {
            if (page.get(0).chunkCount() > Piece.CHUNKS_PER_PAGE) {
                alone(largeList, page, visit);
            } else {
                visit.on(page);
            }
        }
    }

    /** Returns false if the manifest is too large. */
    @CanIgnoreReturnValue
    private boolean visitUnder(
            int bytes, Folder version, SideBySide.Step<Manifest> step, BiConsumer<Folder, DuetException> unreadable)
            throws IOException {
        Optional<Manifest> manifest;
        try {
            manifest = archive.manifestUnder(bytes, version);
        } catch (DuetException e) {
            unreadable.accept(version, e);
            return true;
        }
        if (manifest.isPresent()) {
            step.on(manifest.get());
        }
        return manifest.isPresent();
    }

    private Collection<Chunk> chunksIn(List<SliceList> lists) throws IOException {
        Queue<Chunk> chunks = new ConcurrentLinkedQueue<>();
        SideBySide.forEach(
                lists,
                list -> ChunkLists.read(list.list(), out -> archive.copy(list.list(), out))
                        .forEach(slice -> chunks.addAll(slice.chunks())));
        return chunks;
    }

    private static <T> void alone(Semaphore turn, T item, SideBySide.Step<T> step) throws IOException {
        turn.acquireUninterruptibly();
        try {
            step.on(item);
        } finally {
            turn.release();
        }
    }
}
