package duet.model;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A failure whose message is fit for the person on call: it names the cause and holds no secret or row value. */
public final class DuetException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Problem problem;
    private final transient @Nullable TableName table;

    DuetException(Problem problem, @Nullable TableName table, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.problem = problem;
        this.table = table;
    }

    /** Gives any throwable a kind and a message. */
    public static DuetException from(Throwable thrown) {
        for (Throwable cause : Throwables.getCausalChain(thrown)) {
            if (cause instanceof DuetException known) {
                return known;
            }
        }
        return Problem.FAILED.error(thrown.toString(), thrown);
    }

    public Problem problem() {
        return problem;
    }

    /** The table at fault, so that others in the same transaction need not share the blame. */
    public Optional<TableName> table() {
        return Optional.ofNullable(table);
    }

    /** The same failure, blamed on a table unless it already blames one. */
    public DuetException about(TableName culprit) {
        return table != null ? this : new DuetException(problem, culprit, culprit + ": " + getMessage(), getCause());
    }

    public DuetException as(Problem kind) {
        return new DuetException(kind, table, getMessage(), getCause());
    }

    /** The same failure, blamed on a table if all the suspects are that one. */
    public DuetException aboutTheOnly(Collection<TableName> suspects) {
        return Set.copyOf(suspects).size() == 1 ? about(suspects.iterator().next()) : this;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
