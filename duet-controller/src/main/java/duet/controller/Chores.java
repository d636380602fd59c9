package duet.controller;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import duet.model.DuetException;
import duet.model.Threads;
import duet.state.Notices;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.concurrent.CountDownLatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Work that repeats, each kind on a thread of its own so that one that hangs holds up no other. */
final class Chores implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Chores.class);

    private final Notices notices;
    private final CountDownLatch closed = new CountDownLatch(1);

    Chores(Notices notices) {
        this.notices = notices;
    }

    /** A chore that fails is shown in the status until it works again. */
    void every(Duration pause, String name, Runnable chore) {
        Threads.start(name, () -> {
            // An earlier controller may have left a notice.
            String shown = "?";
            do {
                shown = runOnce(name, chore, shown);
            } while (!Uninterruptibles.awaitUninterruptibly(
                    closed, shown.isEmpty() ? pause : Comparators.max(pause, Duration.ofSeconds(1))));
        });
    }

    /** Like {@link #every}, but after heavy work it rests three times as long as it worked, up to two seconds. */
    void gently(Duration pause, String name, Runnable chore) {
        every(pause, name, () -> {
            Stopwatch watch = Stopwatch.createStarted();
            chore.run();
            Duration rest = Comparators.min(watch.elapsed().multipliedBy(3), Duration.ofSeconds(2))
                    .minus(pause);
            Uninterruptibles.sleepUninterruptibly(rest);
        });
    }

    @Override
    public void close() {
        closed.countDown();
    }

    private String runOnce(String name, Runnable chore, String shown) {
        String trouble = "";
        try {
            chore.run();
        } catch (RuntimeException e) {
            trouble = DuetException.from(e).getMessage();
            LOG.debug("{} failed", name, e);
        }
        if (trouble.equals(shown) || closed.getCount() == 0) {
            return shown;
        }
        try {
            if (trouble.isEmpty()) {
                notices.withdraw(name);
            } else {
                LOG.warn("{}: {}", name, trouble);
                notices.post(name, trouble);
            }
            return trouble;
        } catch (DuetException e) {
            return shown;
        }
    }

    /** How long ago the clock last showed this time. */
    static Duration since(LocalTime time) {
        ZonedDateTime now = ZonedDateTime.now(ZoneId.systemDefault());
        ZonedDateTime today = now.with(time);
        return Duration.between(today.isAfter(now) ? today.minusDays(1) : today, now);
    }
}
