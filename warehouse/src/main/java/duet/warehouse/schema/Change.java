package duet.warehouse.schema;

import duet.warehouse.Session;
import duet.warehouse.shape.Operators;
import duet.warehouse.shape.Regranting;
import java.util.List;

/**
 * One thing to do on the standby.
 *
 * @param object what the report calls its object
 * @param action what the report says was done to it
 * @param ways tried in order until the server accepts one; each takes effect whole or not at all
 * @param otherwise what is done instead if none is accepted. It still counts as failed
 */
record Change(String object, String action, List<Runnable> ways, List<Change> otherwise) {
    Change(String object, String action, List<Runnable> ways) {
        this(object, action, ways, List.of());
    }

    static List<Change> of(String object, List<Regranting.Step> steps) {
        return steps.stream()
                .map(step -> new Change(object, step.words(), List.of(step.work()), of(object, step.otherwise())))
                .toList();
    }

    static Change of(String object, String action, Session standby, List<List<String>> scripts) {
        return new Change(
                object,
                action,
                scripts.stream()
                        .<Runnable>map(script ->
                                () -> script.stream().map(Operators::resolving).forEach(standby::execute))
                        .toList());
    }

    String description() {
        return object + ": " + action;
    }
}
