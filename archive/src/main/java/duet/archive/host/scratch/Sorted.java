package duet.archive.host.scratch;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A sorted set of any size. Several threads may add to it, but none while it is being read. */
public final class Sorted<T> implements Iterable<T> {
    private static final int MERGED_AT_ONCE = 32;
    private static final int BYTES_BESIDE_A_TEXT = 80;

    private final Coding<T> coding;
    private final Path folder;
    private final int mostBytes;
    private final NavigableSet<String> held;
    private final List<Run> runs = new ArrayList<>();
    private long heldBytes;

    /** Sorted texts, which have been merged {@code level} times. */
    private record Run(TempFile file, Iterable<String> texts, int level) {}

    Sorted(Coding<T> coding, Path folder, int mostBytes) {
        this.coding = coding;
        this.folder = folder;
        this.mostBytes = mostBytes;
        held = new TreeSet<>(coding.order());
    }

    public void add(T value) {
        String text = coding.write().apply(value);
        synchronized (this) {
            heldBytes += held.add(text) ? text.length() + BYTES_BESIDE_A_TEXT : 0;
            if (heldBytes > mostBytes) {
                spill();
            }
        }
    }

    @Override
    public Iterator<T> iterator() {
        return Iterators.transform(texts(), coding.read()::apply);
    }

    /** Tells whether it has a value. It reads the set once, so it must be asked in the set's order. */
    public Predicate<T> lookup() {
        PeekingIterator<String> texts = Iterators.peekingIterator(texts());
        return new Predicate<>() {
            private @Nullable String last;

            @Override
            public boolean test(T value) {
                String wanted = coding.write().apply(value);
                // A wrong "no" would have an expiry delete what is in use.
                checkState(last == null || coding.order().compare(last, wanted) <= 0, "asked out of order");
                last = wanted;
                while (texts.hasNext() && coding.order().compare(texts.peek(), wanted) < 0) {
                    texts.next();
                }
                return texts.hasNext() && wanted.equals(texts.peek());
            }
        };
    }

    /** A view of the values that another set, of the same coding, has too. */
    public Iterable<T> within(Sorted<T> other) {
        return () -> Iterators.filter(iterator(), other.lookup()::test);
    }

    /** A view of the values that another set, of the same coding, lacks. */
    public Iterable<T> without(Sorted<T> other) {
        return () -> Iterators.filter(iterator(), other.lookup().negate()::test);
    }

    synchronized void clear() {
        held.clear();
        drop(runs);
    }

    private synchronized Iterator<String> texts() {
        if (runs.isEmpty()) {
            return held.iterator();
        }
        if (!held.isEmpty()) {
            spill();
        }
        return merged(runs);
    }

    private void spill() {
        runs.add(write(held.iterator(), 0));
        held.clear();
        heldBytes = 0;
        while (runs.size() >= MERGED_AT_ONCE) {
            List<Run> last = runs.subList(runs.size() - MERGED_AT_ONCE, runs.size());
            int level = last.get(0).level();
            if (level != last.get(MERGED_AT_ONCE - 1).level()) {
                return;
            }
            Run joined = write(merged(last), level + 1);
            drop(last);
            runs.add(joined);
        }
    }

    private Run write(Iterator<String> texts, int level) {
        TempFile file = new TempFile(folder);
        try {
            return new Run(file, file.append(texts), level);
        } catch (RuntimeException e) {
            file.close();
            throw e;
        }
    }

    private static void drop(List<Run> some) {
        some.forEach(run -> run.file().close());
        some.clear();
    }

    private Iterator<String> merged(List<Run> some) {
        PeekingIterator<String> all = Iterators.peekingIterator(Iterators.mergeSorted(
                some.stream().map(run -> run.texts().iterator()).toList(), coding.order()));
        return new AbstractIterator<>() {
            @Override
            protected @Nullable String computeNext() {
                if (!all.hasNext()) {
                    return endOfData();
                }
                String text = all.next();
                while (all.hasNext() && Objects.equals(all.peek(), text)) {
                    all.next();
                }
                return text;
            }
        };
    }
}
