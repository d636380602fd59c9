package duet.warehouse.schema;

import duet.warehouse.Session;
import duet.warehouse.shape.Operators;
import java.util.List;

/**
 * One thing to do on the standby.
 *
 * @param object what the report calls its object
 * @param action what the report says was done to it
 * @param ways tried in order until the server accepts one; each takes effect whole or not at all
 */
record Change(String object, String action, List<Runnable> ways) {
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
