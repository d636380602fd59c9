package duet.warehouse.shape;

import static java.util.stream.Collectors.joining;

import duet.model.DuetException;
import duet.model.Problem;
import duet.model.TableName;
import duet.warehouse.SqlErrors;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Statements for many tables, sent in one round trip, whose failure is still blamed on the right table. */
final class Script {
    private final List<Step> steps = new ArrayList<>();

    /** Statements on behalf of the shape with this root. */
    record Step(TableName root, String sql) {}

    void add(TableName root, String sql) {
        if (!sql.isEmpty()) {
            steps.add(new Step(root, sql));
        }
    }

    void addAll(TableName root, List<String> statements) {
        statements.forEach(sql -> add(root, sql));
    }

    boolean isEmpty() {
        return steps.isEmpty();
    }

    /** Throws the first failure. */
    void run(Standby standby) {
        if (steps.stream().map(Step::root).distinct().count() == 1) {
            try {
                standby.session().execute(joined());
            } catch (DuetException e) {
                throw blame(e, steps.get(0).root());
            }
        } else {
            run(standby, (step, failure) -> {
                throw blame(failure, step.root());
            });
        }
    }

    /** Goes on after each failed step unless the handler throws. */
    void run(Standby standby, BiConsumer<Step, DuetException> onFailure) {
        if (!steps.isEmpty() && standby.attempt(joined()).isPresent()) {
            for (Step step : steps) {
                standby.attempt(step.sql()).ifPresent(failure -> onFailure.accept(step, failure));
            }
        }
    }

    static DuetException blame(DuetException failure, TableName root) {
        return switch (SqlErrors.stateOf(failure)) {
            // A grantor lacks USAGE on the schema, whose privileges come with the schema sync.
            case "42501" ->
                Problem.MISSING_PREREQUISITE
                        .error(failure.getMessage(), failure.getCause())
                        .about(root);
            default -> failure.problem() == Problem.UNAVAILABLE ? failure : failure.about(root);
        };
    }

    private String joined() {
        return steps.stream().map(Step::sql).collect(joining(";\n"));
    }
}
