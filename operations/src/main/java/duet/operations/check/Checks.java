package duet.operations.check;

import com.google.common.base.Stopwatch;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.DuetException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Runs checks, of which one that fails stops no other. */
public final class Checks {
    private final List<Check> results = new ArrayList<>();
    private final Consumer<Check> onEach;

    public Checks(Consumer<Check> onEach) {
        this.onEach = onEach;
    }

    /** The work says what it found, or throws. */
    public void run(String kind, String subject, Supplier<String> work) {
        run(kind, subject, "", work);
    }

    /** A failure is followed by the remedy. Returns whether it passed. */
    @CanIgnoreReturnValue
    boolean run(String kind, String subject, String remedy, Supplier<String> work) {
        Stopwatch watch = Stopwatch.createStarted();
        boolean passed = true;
        String detail;
        try {
            detail = work.get();
        } catch (DuetException e) {
            passed = false;
            detail = e.getMessage() + (remedy.isEmpty() ? "" : " -> " + remedy);
        }
        add(new Check(kind, subject, passed, watch.elapsed().toMillis() / 1000.0, detail));
        return passed;
    }

    public List<Check> results() {
        return List.copyOf(results);
    }

    public boolean allPassed() {
        return results.stream().allMatch(Check::passed);
    }

    private synchronized void add(Check check) {
        results.add(check);
        onEach.accept(check);
    }
}
