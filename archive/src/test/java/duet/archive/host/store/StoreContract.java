package duet.archive.host.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duet.archive.host.SideBySide;
import duet.model.Problem;
import duet.model.Store;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every store must do. */
abstract class StoreContract {
    abstract Store store();

    /** More than one listing's worth, for a store that has pages. */
    int manyFiles() {
        return 12;
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 65_480, 65_481, 11 << 20})
    void aFileComesBackAsItWasPutWhateverItsSize(int size) throws IOException {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        store().put("sizes/" + size, out -> out.write(bytes));
        assertThat(Arrays.equals(read("sizes/" + size), bytes)).isTrue();
        assertThat(store().size("sizes/" + size)).hasValue(size);
    }

    @Test
    void aWriteThatFailsLeavesTheOldFileAndNothingElse() throws IOException {
        store().put("failing/file", out -> out.write(1));
        store().put("failing/file", out -> out.write(2));
        assertThatThrownBy(() -> store().put("failing/file", out -> {
                    out.write(new byte[6 << 20]);
                    throw Problem.DAMAGED.error("the chunk was bad");
                }))
                .hasMessage("the chunk was bad");
        assertThat(read("failing/file")).containsExactly(2);
        assertThat(keysIn("failing")).containsExactly("failing/file");
    }

    @Test
    void aDeletedFileIsMissingInEveryWay() throws IOException {
        store().put("gone/own/file", out -> out.write(1));
        store().delete("gone/own/file");
        store().delete("gone/own/file");
        assertThat(store().size("gone/own/file")).isEmpty();
        assertThatThrownBy(() -> store().get("gone/own/file")).isInstanceOf(NoSuchFileException.class);
        assertThat(keysIn("gone")).isEmpty();
        assertThat(keysIn("never")).isEmpty();
    }

    @Test
    void aListingHasEveryFileBelowItsFolderAndNoOther() throws IOException {
        List<String> keys = IntStream.range(0, manyFiles())
                .mapToObj(i -> "many/" + (i % 5 == 0 ? "deep/" : "") + i)
                .toList();
        SideBySide.forEach(keys, key -> store().put(key, out -> {}));
        store().put("many-more/file", out -> {});
        assertThat(keysIn("many")).containsExactlyInAnyOrderElementsOf(keys);
    }

    @Test
    void noKeyLeadsOutOfTheStore() {
        assertThatThrownBy(() -> store().put("a/../../b", out -> {})).hasMessageContaining("is not a key");
    }

    byte[] read(String key) throws IOException {
        try (InputStream in = store().get(key)) {
            return in.readAllBytes();
        }
    }

    List<String> keysIn(String folder) throws IOException {
        List<String> keys = new ArrayList<>();
        store().list(folder, entry -> keys.add(entry.key()));
        return keys;
    }
}
