package duet.model;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.ToLongFunction;

/** Cuts work into portions of bounded weight. */
public final class Pages {
    private Pages() {}

    /** Keeps the order. An item that weighs more than the limit has a page to itself. */
    public static <T> List<List<T>> of(Collection<T> items, ToLongFunction<T> weight, long limit) {
        List<List<T>> pages = new ArrayList<>();
        long filled = 0;
        for (T item : items) {
            long own = weight.applyAsLong(item);
            if (pages.isEmpty() || filled + own > limit) {
                pages.add(new ArrayList<>());
                filled = 0;
            }
            pages.get(pages.size() - 1).add(item);
            filled += own;
        }
        return pages;
    }
}
