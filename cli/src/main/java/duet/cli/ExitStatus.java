package duet.cli;

import duet.model.DuetException;
import duet.model.Problem;
import java.util.concurrent.TimeoutException;

/** What scripts can rely on. */
public final class ExitStatus {
    public static final int DONE = 0;
    public static final int FAILED = 1;
    public static final int USAGE = 2;
    public static final int DIFFERENCE = 3;
    public static final int TIMED_OUT = 4;

    private ExitStatus() {}

    static int of(DuetException failure) {
        if (failure.getCause() instanceof TimeoutException) {
            return TIMED_OUT;
        }
        return failure.problem() == Problem.USAGE ? USAGE : FAILED;
    }
}
