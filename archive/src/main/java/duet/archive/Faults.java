package duet.archive;

import duet.model.Units;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Counts faults, of which there may be any number, and remembers the first few in the alphabet. */
final class Faults {
    private final NavigableSet<String> first = new TreeSet<>();
    private long count;

    synchronized void add(String fault) {
        count += first.add(fault) ? 1 : 0;
        if (first.size() > Units.SOME) {
            first.pollLast();
        }
    }

    synchronized boolean isEmpty() {
        return count == 0;
    }

    @Override
    public synchronized String toString() {
        return Units.some(first, count);
    }
}
