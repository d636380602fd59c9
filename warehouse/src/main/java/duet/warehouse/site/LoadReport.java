package duet.warehouse.site;

import duet.model.TableName;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a load has to tell the controller.
 *
 * @param versions those that it loaded
 * @param copyAgain tables that should be copied again now that these have arrived
 */
public record LoadReport(List<Version> versions, List<Note> notes, Set<TableName> copyAgain) {
    /** The tables of one version, and the requests that it met. */
    public record Version(List<TableName> tables, List<UUID> requests) {}

    /**
     * For the operator.
     *
     * @param unlinked the table that lacks a link, if that is what it says: that table's next load makes it untrue
     */
    public record Note(String text, @Nullable TableName unlinked) {}

    public List<TableName> tables() {
        return versions.stream().flatMap(version -> version.tables().stream()).toList();
    }
}
