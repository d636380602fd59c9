package duet.operations.restore;

import duet.archive.Archived;
import duet.model.TableName;
import duet.warehouse.schema.SchemaImage;
import duet.warehouse.site.SiteRecord;
import java.util.List;
import java.util.Optional;

/**
 * A restore that has been checked, and has changed nothing yet.
 *
 * @param site empty if Duet is not installed there
 * @param schema what to restore beside tables, if anything
 * @param archivesReplaced whether the rows that it replaces are archived first
 */
public record RestorePlan(
        List<Step> steps,
        Optional<SiteRecord> site,
        Optional<SchemaImage> schema,
        boolean seed,
        boolean archivesReplaced,
        List<String> notes) {
    /**
     * One table.
     *
     * @param target the archived table, with the name and the definition that it will get
     * @param replaces whether the site has something of that name
     */
    public record Step(TableName table, Archived target, boolean replaces) {}

    /** Whether the tables get other names. */
    boolean isCopy() {
        return steps.stream()
                .anyMatch(step -> !step.table().equals(step.target().name()));
    }

    public boolean isOntoPrimary() {
        return site.filter(found -> found.role() == SiteRecord.Role.PRIMARY).isPresent();
    }
}
