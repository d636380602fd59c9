package duet.archive.host.scratch;

import java.io.Closeable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Makes the collections of one piece of work, and frees them at its end. */
public final class Scratch implements Closeable {
    private static final int USUAL_BYTES = 2 << 20;

    private final Path folder;
    private final int bytesEach;
    private final List<Sorted<?>> made = new ArrayList<>();

    public Scratch() {
        this(TempFile.usualFolder(), (int)
                Math.min(USUAL_BYTES, Runtime.getRuntime().maxMemory() / 100));
    }

    /** Each collection takes about {@code bytesEach} of the heap at most. */
    Scratch(Path folder, int bytesEach) {
        this.folder = folder;
        this.bytesEach = bytesEach;
    }

    public synchronized <T> Sorted<T> sorted(Coding<T> coding) {
        Sorted<T> sorted = new Sorted<>(coding, folder, bytesEach);
        made.add(sorted);
        return sorted;
    }

    public <T> Ranked<T> ranked(Class<T> type) {
        return new Ranked<>(sorted(Coding.TEXT), type);
    }

    @Override
    public synchronized void close() {
        made.forEach(Sorted::clear);
    }
}
