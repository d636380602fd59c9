package duet.operations.restore;

import com.google.common.collect.Lists;
import duet.archive.Archived;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Units;
import duet.model.shape.Shape;
import duet.sites.Site;
import duet.warehouse.schema.SchemaImage;
import duet.warehouse.shape.PresentAccess;
import java.util.ArrayList;
import java.util.List;

/**
 * What loading archived tables does to a site's owners, grants and policies.
 *
 * @param notes what it cannot keep of them
 */
record AccessChanges(List<String> steps, List<String> notes) {
    private static final int AT_ONCE = 100;

    /**
     * @param copies whether they have their access from the plan
     * @param rolesReturn whether the archive's roles will be back by then
     */
    static AccessChanges of(Site site, List<Archived> tables, boolean copies, boolean rolesReturn) {
        List<Shape> shapes = Lists.transform(tables, table -> table.table().shape());
        return site.sessions().call(session -> {
            session.begin();
            PresentAccess present = new PresentAccess(session, shapes);
            List<Shape> loaded = copies ? shapes : rolesReturn ? present.kept() : present.keptForPresentRoles();
            session.rollback();
            return new AccessChanges(present.stepsTo(loaded), present.notes());
        });
    }

    /** The steps of a whole plan. A table that is locked now does not stop it, since the restore would wait. */
    static List<String> preview(Site site, RestorePlan plan) {
        boolean rolesReturn = plan.schema().filter(SchemaImage::hasRoles).isPresent();
        List<String> steps = new ArrayList<>();
        for (List<Archived> some : Lists.partition(Lists.transform(plan.steps(), RestorePlan.Step::target), AT_ONCE)) {
            try {
                steps.addAll(of(site, some, plan.isCopy(), rolesReturn).steps());
            } catch (DuetException e) {
                if (e.problem() != Problem.BUSY) {
                    throw e;
                }
                steps.add("unknown for " + Units.some(Lists.transform(some, Archived::name)) + ": " + e.getMessage());
            }
        }
        return steps;
    }
}
