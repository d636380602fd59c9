package duet.model.files;

/**
 * Where a segment has said that a table's files are.
 *
 * @param directory its data directory
 * @param path within that, without the suffix of a file's number
 */
public record FilePlace(String directory, String path) {}
