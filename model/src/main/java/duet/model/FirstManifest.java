package duet.model;

import com.google.common.collect.Lists;
import duet.model.shape.Shape;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A manifest of format 1, which had all rows as COPY text and named every chunk itself. */
record FirstManifest(
        int format,
        Folder folder,
        Origin source,
        List<UUID> requests,
        List<Table> tables,
        List<Drop> drops,
        List<Shape> views,
        List<VersionId> missed) {
    record Origin(String site, Instant snapshotAt, int segments, String encoding, String dataFormat) {}

    record Table(Shape shape, List<Leaf> parts, @Nullable Long oid) {}

    record Leaf(
            TableName table,
            List<String> columns,
            @Nullable String fingerprint,
            @Nullable String types,
            @Nullable Map<Integer, List<String>> marks,
            List<Slice> slices) {
        Leaf {
            columns = columns.stream().map(String::intern).toList();
        }

        Part upgraded(Folder own) {
            int earlier = (int) slices.stream()
                    .filter(slice -> slice.chunks().stream()
                            .anyMatch(chunk -> !chunk.folder().equals(own)))
                    .count();
            PartChange change = earlier == 0
                    ? new PartChange.Replaced()
                    : earlier == slices.size() ? new PartChange.Unchanged() : new PartChange.Appended(earlier);
            return new Part(
                    table, columns, fingerprint, types, new Format.CopyText(marks, null), change, List.copyOf(slices));
        }
    }

    Manifest upgraded() {
        try {
            return new Manifest(
                    folder,
                    new Source(source.site, source.snapshotAt, source.segments, source.encoding, List.of()),
                    requests,
                    tables.stream()
                            .map(table -> new TableDump(
                                    table.shape,
                                    Lists.transform(table.parts, leaf -> leaf.upgraded(folder)),
                                    table.oid))
                            .toList(),
                    drops,
                    views,
                    missed,
                    List.of());
        } catch (NullPointerException e) {
            throw Problem.DAMAGED.error("not a valid Manifest: a key is missing", e);
        }
    }
}
