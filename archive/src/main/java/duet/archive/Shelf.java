package duet.archive;

import com.google.common.base.Suppliers;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import duet.archive.host.scratch.TempFile;
import duet.model.Json;
import duet.model.Manifest;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * The manifests of a plan, which may have one for each table of a warehouse. The first few stay in memory. The rest are
 * read back when needed, from a temporary file that goes when nothing refers to them any more.
 */
final class Shelf {
    /** Of JSON, which takes about three times as much once it is parsed. */
    private static final int HELD_BYTES =
            (int) Math.min(4 << 20, Runtime.getRuntime().maxMemory() / 50);

    private final AtomicLong held = new AtomicLong();
    private final Supplier<TempFile> file = Suppliers.memoize(() -> new TempFile(TempFile.usualFolder()));
    private final LoadingCache<Stored, Manifest> lately = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(HELD_BYTES)
            .weigher((Stored stored, Manifest manifest) -> Math.min(stored.bytes(), HELD_BYTES))
            .build(CacheLoader.from(Stored::read));

    private record Stored(Iterable<String> json, int bytes) {
        Manifest read() {
            return Json.read(Iterables.getOnlyElement(json), Manifest.class);
        }
    }

    Supplier<Manifest> put(Manifest manifest) {
        String json = Json.write(manifest);
        if (held.addAndGet(json.length()) <= HELD_BYTES) {
            return () -> manifest;
        }
        Stored stored = new Stored(file.get().append(Iterators.singletonIterator(json)), json.length());
        return () -> lately.getUnchecked(stored);
    }
}
