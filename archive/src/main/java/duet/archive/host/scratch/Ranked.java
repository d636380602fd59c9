package duet.archive.host.scratch;

import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.collect.Iterators;
import duet.model.Json;
import java.util.Iterator;
import java.util.concurrent.atomic.AtomicLong;

/** A list of any length, of values that JSON can hold. They come back by rank, and within a rank as they were added. */
public final class Ranked<T> implements Iterable<T> {
    private static final char BEFORE_THE_VALUE = '\n';

    private final Sorted<String> texts;
    private final Class<T> type;
    private final AtomicLong size = new AtomicLong();

    Ranked(Sorted<String> texts, Class<T> type) {
        this.texts = texts;
        this.type = type;
    }

    public void add(T value) {
        add("", value);
    }

    /** All ranks of one list have the same length, and are one line. */
    public void add(String rank, T value) {
        texts.add(rank + Coding.number(size.getAndIncrement()) + BEFORE_THE_VALUE + Json.write(value));
    }

    public long size() {
        return size.get();
    }

    @JsonValue
    @Override
    public Iterator<T> iterator() {
        return Iterators.transform(
                texts.iterator(), text -> Json.read(text.substring(text.indexOf(BEFORE_THE_VALUE) + 1), type));
    }
}
