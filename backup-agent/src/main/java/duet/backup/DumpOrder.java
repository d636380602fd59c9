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
 * @param awaitsRefill whether a table that is empty because it is being rebuilt is still waited for
 * @param reusable parts that every destination has, by fingerprint
 * @param mayAppend whether no later version is on its way, so that rows can be added to those parts
 */
public record DumpOrder(
        List<TableName> copies,
        List<Drop> drops,
        List<UUID> requests,
        List<VersionId> missed,
        boolean awaitsRefill,
        Map<String, Part> reusable,
        boolean mayAppend) {}
