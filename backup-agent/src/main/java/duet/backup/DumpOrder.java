package duet.backup;

import duet.model.Drop;
import duet.model.Part;
import duet.model.TableName;
import duet.model.VersionId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * What goes into one version.
 *
 * @param awaitingRefill the tables that are still waited for if they are empty because they are being rebuilt
 * @param reusable parts that every destination has or is about to get, by fingerprint
 * @param bases those of them that a changed part may build on
 * @param runs the ETL runs that it must wait for on a standby
 * @param floors for tables that nobody has vouched for, the fewest rows with which they are copied
 */
public record DumpOrder(
        List<TableName> copies,
        List<Drop> drops,
        List<UUID> requests,
        List<VersionId> missed,
        List<TableName> awaitingRefill,
        Map<String, Part> reusable,
        List<Part> bases,
        List<UUID> runs,
        Map<TableName, Long> floors) {
    /** For a version that goes to archives alone. */
    public static DumpOrder of(TableName table, List<UUID> requests, List<Part> earlier) {
        Map<String, Part> reusable = new HashMap<>();
        earlier.forEach(part ->
                Optional.ofNullable(part.fingerprint()).ifPresent(fingerprint -> reusable.put(fingerprint, part)));
        return new DumpOrder(
                List.of(table), List.of(), requests, List.of(), List.of(), reusable, earlier, List.of(), Map.of());
    }
}
