package duet.backup;

import duet.model.Drop;
import duet.model.Part;
import duet.model.TableName;
import duet.model.VersionId;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * What goes into one version.
 *
 * @param awaitingRefill the tables that are still waited for if they are empty because they are being rebuilt
 * @param reusable parts that every destination has, by fingerprint
 * @param mayAppend whether no later version is on its way, so that rows can be added to those parts
 */
public record DumpOrder(
        List<TableName> copies,
        List<Drop> drops,
        List<UUID> requests,
        List<VersionId> missed,
        List<TableName> awaitingRefill,
        Map<String, Part> reusable,
        boolean mayAppend) {}
