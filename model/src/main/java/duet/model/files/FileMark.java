package duet.model.files;

import duet.model.Json;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * How far a dump has copied a file.
 *
 * @param file with its visibility map, unless that was too large to keep
 * @param lastRow the highest row number in it
 * @param stamp a digest of its first and last bytes, which a file that was emptied and refilled no longer has
 * @param hiddenDigest a digest of its visibility map
 */
public record FileMark(StoredFile file, long lastRow, String stamp, String hiddenDigest) {
    /** What a table's marks may weigh, so that its manifest stays small. */
    public static final int BUDGET = 100_000;

    /** A weight is about that of one number. */
    public static long weigh(List<FileMark> marks) {
        return marks.stream()
                .map(FileMark::file)
                .mapToLong(file -> 12
                        + file.ends().size()
                        + file.hidden().values().stream()
                                .mapToLong(entry -> 2 + entry.length() / 8)
                                .sum())
                .sum();
    }

    /** Without their visibility maps if need be, or else none at all. */
    public static List<FileMark> within(long weight, List<FileMark> marks) {
        if (weigh(marks) <= weight) {
            return marks;
        }
        List<FileMark> lighter = marks.stream()
                .map(mark -> new FileMark(
                        mark.file.withHidden(new TreeMap<>()), mark.lastRow, mark.stamp, mark.hiddenDigest))
                .toList();
        return weigh(lighter) <= weight ? lighter : List.of();
    }

    public static String digestOf(SortedMap<Long, String> hidden) {
        return Json.digest(hidden).substring(0, 16);
    }
}
