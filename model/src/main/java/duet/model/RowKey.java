package duet.model;

import java.util.List;

/**
 * How a delta tells a heap's rows apart, as SQL over its columns. Each expression gives the same for a column's text as for its
 * value, and uses nothing that a user could have defined.
 *
 * @param types bigint or text, for each of the values
 * @param values together they identify a row
 * @param bucket the number of the group of keys that a row is in
 * @param hashes two integers, whose sums are the digest of many keys
 */
public record RowKey(List<String> types, List<String> values, String bucket, List<String> hashes) {
    /** For a table without a key, whose rows can only be counted. */
    public static final RowKey NONE = new RowKey(List.of(), List.of(), "0", List.of("0", "0"));
}
