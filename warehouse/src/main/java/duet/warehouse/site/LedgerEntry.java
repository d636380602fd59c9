package duet.warehouse.site;

import duet.model.Evidence;
import duet.model.Json;
import duet.model.Part;
import duet.model.Piece;
import duet.model.TableName;
import duet.model.VersionId;
import duet.warehouse.change.Fingerprint;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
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
    private static final String UNFINISHED = "unfinished";

    /** The same version, of a table that Duet itself has left otherwise than the version has it. */
    public LedgerEntry unfinished() {
        return new LedgerEntry(table, version, snapshotAt, dropped, rows, UNFINISHED, parts);
    }

    /** The same rows, after the table has got another name. */
    public LedgerEntry renamed(TableName name) {
        return new LedgerEntry(name, version, snapshotAt, dropped, rows, Kinship.UNKNOWN_SHAPE, parts);
    }

    /** For a name that no longer has its table. */
    public LedgerEntry vacated() {
        return new LedgerEntry(table, version, snapshotAt, true, 0, "", List.of());
    }

    /** The table as the primary had it. */
    public Evidence ofSource() {
        return Evidence.of(shape, parts.stream().map(Loaded::source));
    }

    /** The table as its load left it here. */
    public Evidence ofCopy() {
        return Evidence.of(shape, parts.stream().map(Loaded::local));
    }

    public Optional<Long> origin() {
        return parts.stream().flatMap(part -> Stream.ofNullable(part.origin())).findAny();
    }

    public LedgerEntry withOrigin(@Nullable Long oid) {
        return withParts(parts.stream().map(part -> part.withOrigin(oid)).toList());
    }

    public LedgerEntry withParts(List<Loaded> others) {
        return new LedgerEntry(table, version, snapshotAt, dropped, rows, shape, others);
    }

    /** Whether a table that differs from this entry was changed by somebody else. */
    public boolean isEvidence() {
        return !shape.equals(UNFINISHED)
                && parts.stream()
                        .allMatch(part -> Fingerprint.parse(part.local()).isPresent())
                && !restsOnUnsoundEvidence();
    }

    /** Release 0.2.0 could take a changed table for an unchanged one, so what it delivered may be wrong. */
    public boolean restsOnUnsoundEvidence() {
        return parts.stream()
                .flatMap(part -> Stream.of(part.source(), part.local()))
                .anyMatch(stored -> stored != null && Fingerprint.parse(stored).isEmpty());
    }

    /**
     * One physical table, as a load left it.
     *
     * @param source its fingerprint on the primary
     * @param local its fingerprint here
     * @param content a digest of the chunks of its first {@code slices} slices, which then were all
     * @param rows how many it got, if that is known
     * @param origin its root's OID on the primary, if that is known
     */
    public record Loaded(
            @Nullable String source,
            @Nullable String local,
            int slices,
            String content,
            @Nullable Long rows,
            @Nullable Long origin) {
        public static Loaded of(Part part, @Nullable String local, @Nullable Long origin) {
            return new Loaded(
                    part.fingerprint(), local, part.slices().size(), digest(part.slices()), part.rows(), origin);
        }

        public Loaded withLocal(String fingerprint) {
            return new Loaded(source, fingerprint, slices, content, rows, origin);
        }

        Loaded withOrigin(@Nullable Long oid) {
            return new Loaded(source, local, slices, content, rows, oid);
        }

        /** Whether a part starts with what was loaded here. */
        public boolean begins(Part part) {
            return slices <= part.slices().size()
                    && content.equals(digest(part.slices().subList(0, slices)));
        }

        private static String digest(List<Piece> slices) {
            return Json.digest(slices.stream().map(Piece::files).toList());
        }
    }
}
