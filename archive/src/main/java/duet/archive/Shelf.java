package duet.archive;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import duet.archive.host.scratch.TempFile;
import duet.model.Json;
import duet.model.Manifest;
import duet.model.TableDump;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * The manifests of a plan, which may have one for each table of a warehouse. The first few stay in memory. The rest are
 * read back when needed, from a temporary file that goes when nothing refers to them any more.
 */
final class Shelf {
    /** Of JSON, which takes about three times as much once it is parsed. */
    private static final long HELD_BYTES =
            Math.min(4 << 20, Runtime.getRuntime().maxMemory() / 200);

    private final AtomicLong held = new AtomicLong();
    private final Supplier<TempFile> file = Suppliers.memoize(() -> new TempFile(TempFile.usualFolder()));

    /** Some tables of one version. */
    List<Archived> put(Manifest version, List<TableDump> tables) {
        String json = Json.write(version);
        if (held.addAndGet(json.length()) <= HELD_BYTES) {
            return tables.stream().map(table -> new Archived(version, table)).toList();
        }
        Supplier<Manifest> whole = store(json, Manifest.class);
        // A group's tables are stored apart too, or asking for each would read them all.
        boolean alone = version.tables().size() == 1;
        return tables.stream()
                .map(table -> new Archived(
                        version, table, alone ? onlyTableOf(whole) : store(Json.write(table), TableDump.class), whole))
                .toList();
    }

    private static Supplier<TableDump> onlyTableOf(Supplier<Manifest> version) {
        return () -> version.get().tables().get(0);
    }

    private <T> Supplier<T> store(String json, Class<T> type) {
        Iterable<String> stored = file.get().append(Iterators.singletonIterator(json));
        return () -> Json.read(requireNonNull(Iterables.getOnlyElement(stored)), type);
    }
}
