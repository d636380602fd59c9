package duet.archive.host.scratch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import duet.archive.host.SideBySide;
import duet.model.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortedTest {
    private static final Coding<Long> NUMBERS = Coding.of(Coding::number, text -> Coding.numberAt(text, 0));

    @TempDir
    private Path folder;

    /** In memory, in a few files, and in so many that merged ones are merged again. */
    @ParameterizedTest
    @ValueSource(ints = {1 << 20, 50_000, 200})
    void itIsASortedSetHoweverLittleMemoryItHas(int bytes) throws IOException {
        List<Long> values = new Random(bytes).longs(4000, -2000, 2000).boxed().toList();
        NavigableSet<Long> expected = new TreeSet<>(values);
        try (Scratch scratch = new Scratch(folder, bytes)) {
            Sorted<Long> all = scratch.sorted(NUMBERS);
            Sorted<Long> backwards = scratch.sorted(NUMBERS.reversed());
            Sorted<Long> even = scratch.sorted(NUMBERS);
            SideBySide.forEach(values, all::add);
            values.forEach(backwards::add);
            LongStream.range(-1000, 1000).forEach(half -> even.add(2 * half));

            assertThat(ImmutableList.copyOf(backwards)).isEqualTo(List.copyOf(expected.descendingSet()));
            assertThat(ImmutableList.copyOf(all.within(even)))
                    .isEqualTo(expected.stream().filter(n -> n % 2 == 0).toList());
            assertThat(ImmutableList.copyOf(all.without(even)))
                    .isEqualTo(expected.stream().filter(n -> n % 2 != 0).toList());
            all.add(Long.MIN_VALUE);
            expected.add(Long.MIN_VALUE);
            assertThat(ImmutableList.copyOf(all)).isEqualTo(List.copyOf(expected));
            assertThat(folder).as("what a kill would leave").isEmptyDirectory();
        }
    }

    @Test
    void aLookupRefusesToGoBack() {
        try (Scratch scratch = new Scratch()) {
            Predicate<Long> has = scratch.sorted(NUMBERS).lookup();
            assertThat(has.test(2L)).isFalse();
            assertThatThrownBy(() -> has.test(1L)).isInstanceOf(IllegalStateException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 500})
    void aRankedListKeepsRepeatsAndIsPrintedAsAList(int repeats) {
        List<String> expected = new ArrayList<>(List.of("z\n"));
        expected.addAll(Collections.nCopies(repeats, "é"));
        try (Scratch scratch = new Scratch(folder, 2000)) {
            Ranked<String> list = scratch.ranked(String.class);
            expected.forEach(text -> list.add("2", text));
            list.add("1", "first");
            expected.add(0, "first");

            assertThat(Json.write(list)).isEqualTo(Json.write(expected));
        }
    }

    @Test
    void onlyWhatOutgrowsItsMemoryNeedsTheFolder() {
        try (Scratch scratch = new Scratch(folder.resolve("absent"), 200)) {
            Sorted<String> texts = scratch.sorted(Coding.TEXT);
            texts.add("small");

            assertThat(texts).containsExactly("small");
            assertThatThrownBy(() -> texts.add("large".repeat(50)))
                    .isInstanceOf(UncheckedIOException.class)
                    .hasMessageContaining("absent");
        }
    }
}
