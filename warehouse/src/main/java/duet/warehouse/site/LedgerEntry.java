package duet.warehouse.site;

import duet.model.Json;
import duet.model.Part;
import duet.model.Slice;
import duet.model.TableName;
import duet.model.VersionId;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a standby's table holds.
 *
 * @param shape a digest of the definition that came with the version
 */
public record LedgerEntry(
        TableName table,
        VersionId version,
        Instant snapshotAt,
        boolean dropped,
        long rows,
        String shape,
        List<Loaded> parts) {
    /**
     * One physical table, as a load left it.
     *
     * @param source its fingerprint on the primary
     * @param local its fingerprint here
     * @param content a digest of the chunks of its first {@code slices} slices, which then were all
     */
    public record Loaded(@Nullable String source, @Nullable String local, int slices, String content) {
        public static Loaded of(Part part, @Nullable String local) {
            return new Loaded(part.fingerprint(), local, part.slices().size(), digest(part.slices()));
        }

        /** Whether a part starts with what was loaded here. */
        public boolean begins(Part part) {
            return slices <= part.slices().size()
                    && content.equals(digest(part.slices().subList(0, slices)));
        }

        private static String digest(List<Slice> slices) {
            return Json.digest(slices.stream().map(Slice::chunks).toList());
        }
    }
}
