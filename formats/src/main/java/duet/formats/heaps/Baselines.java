package duet.formats.heaps;

import duet.model.TableName;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where dumps leave what the next ones compare heaps with. It is a cache: whatever it loses costs a full copy. */
public interface Baselines {
    /** Empty too if the answer is late, since the table is locked meanwhile. */
    Optional<String> find(TableName part, String fingerprint);

    /** Of the part's other ones, only the {@code earlier} is still wanted. */
    void keep(TableName part, String fingerprint, @Nullable String earlier, String baseline);
}
