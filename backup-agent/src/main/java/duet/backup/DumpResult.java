package duet.backup;

import duet.model.Manifest;
import duet.model.TableName;
import java.util.List;
import java.util.Map;

/** How a dump ended, if not with an error. */
public sealed interface DumpResult {
    /** A sealed manifest for each order. */
    record Sealed(List<Manifest> manifests) implements DumpResult {}

    /** Nothing was dumped, because some names are partitions of these roots. */
    record Redirected(Map<TableName, TableName> roots) implements DumpResult {}
}
