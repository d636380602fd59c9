package duet.state;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import duet.model.Format;
import duet.model.Manifest;
import duet.model.Part;
import duet.model.PartChange;
import duet.model.TableName;
import duet.model.Units;
import java.util.Optional;

/** Says for the history which way a version's parts went, where there was more than one. */
final class Ways {
    private Ways() {}

    /** Empty if there is nothing to tell. */
    static String of(Manifest version) {
        ListMultimap<String, TableName> parts =
                MultimapBuilder.treeKeys().arrayListValues().build();
        version.tables().stream()
                .flatMap(table -> table.parts().stream())
                .filter(part -> !(part.change() instanceof PartChange.Unchanged))
                .forEach(part -> wayOf(part).ifPresent(way -> parts.put(way, part.table())));
        return parts.asMap().entrySet().stream()
                .map(way -> Units.some(way.getValue()) + " went as " + way.getKey() + ".")
                .collect(joining(" "));
    }

    private static Optional<String> wayOf(Part part) {
        if (part.format() instanceof Format.CopyText text) {
            return Optional.ofNullable(text.why()).map(why -> "rows, since " + why);
        }
        if (part.format() instanceof Format.HeapRows heap) {
            return heap.chain() != null
                    ? Optional.of("a delta")
                    : Optional.ofNullable(heap.why()).map(why -> "a full copy, since " + why);
        }
        return Optional.of(
                part.change() instanceof PartChange.Replaced
                        ? "files"
                        : part.change() instanceof PartChange.Appended
                                ? "the tails of files"
                                : "deleted rows and the tails of files");
    }
}
