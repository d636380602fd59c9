package duet.cli;

import com.google.common.base.Stopwatch;
import duet.model.Units;
import java.time.Duration;

/** Progress and an estimate of the time left: a bar on a terminal, and elsewhere a line every half minute. */
public final class ProgressBar implements AutoCloseable {
    private static final int WIDTH = 30;
    private static final Duration BETWEEN_LINES = Duration.ofSeconds(30);

    private final boolean terminal = Terminal.isPresent();
    private final Stopwatch watch = Stopwatch.createStarted();
    private Duration lastLine = Duration.ZERO;

    public static String bar(double share) {
        int filled = (int) (WIDTH * share);
        return "[" + "#".repeat(filled) + "-".repeat(WIDTH - filled) + "]";
    }

    public void show(long done, long total, String unit) {
        Duration elapsed = watch.elapsed();
        String text = Units.count(done) + " of " + Units.count(total) + " " + unit + ", " + Units.duration(elapsed)
                + (done == 0 || done == total
                        ? ""
                        : ", ETA " + Units.duration(elapsed.dividedBy(done).multipliedBy(total - done)));
        if (terminal) {
            System.err.print("\r" + bar((double) done / Math.max(1, total)) + " " + text + "\033[K");
        } else if (elapsed.minus(lastLine).compareTo(BETWEEN_LINES) >= 0) {
            System.err.println(text);
            lastLine = elapsed;
        }
    }

    @Override
    public void close() {
        if (terminal) {
            System.err.print("\r\033[K");
        }
    }
}
