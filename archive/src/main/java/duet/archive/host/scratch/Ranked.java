package duet.archive.host.scratch;

import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.collect.Iterators;
import duet.model.Json;
import java.util.Iterator;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A list of any length, of values that JSON can hold. They come back by rank, and within a rank as they were added. */
public final class Ranked<T> implements Iterable<T> {
    private static final char BEFORE_THE_VALUE = '\n';

    /** So many stay as they are, which spares a small command the time that JSON takes to warm up. */
    private static final int FEW = 200;

    private final NavigableMap<String, T> few = new TreeMap<>();
    private final Sorted<String> texts;
    private final Class<T> type;
    private long size;

    Ranked(Sorted<String> texts, Class<T> type) {
        this.texts = texts;
        this.type = type;
    }

    public void add(T value) {
        add("", value);
    }

    /** All ranks of one list have the same length, and are one line. */
    public synchronized void add(String rank, T value) {
        few.put(rank + Coding.number(size++), value);
        if (size > FEW) {
            few.forEach((place, held) -> texts.add(place + BEFORE_THE_VALUE + Json.write(held)));
            few.clear();
        }
    }

    public synchronized long size() {
        return size;
    }

    @JsonValue
    @Override
    public synchronized Iterator<T> iterator() {
        return size <= FEW
                ? few.values().iterator()
                : Iterators.transform(
                        texts.iterator(), text -> Json.read(text.substring(text.indexOf(BEFORE_THE_VALUE) + 1), type));
    }
}
