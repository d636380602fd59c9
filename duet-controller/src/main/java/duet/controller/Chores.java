package duet.controller;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Threads;
import duet.state.Notices;
import duet.state.Subject;
import duet.state.Topic;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Work that repeats, each kind on a thread of its own so that one that hangs holds up no other. */
final class Chores implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Chores.class);

    private final Notices notices;
    private final Set<Subject> started = ConcurrentHashMap.newKeySet();
    private final CountDownLatch closed = new CountDownLatch(1);

    Chores(Notices notices) {
        this.notices = notices;
    }

    /** A chore that fails is shown in the status until it works again. */
    void every(Duration pause, Subject subject, Runnable chore) {
        every(() -> pause, subject, chore);
    }

    private void every(Supplier<Duration> pause, Subject subject, Runnable chore) {
        started.add(subject);
        Threads.start(subject.text(), () -> {
            // Unknown at first: an earlier controller may have left a notice.
            Shown shown = null;
            Duration wait = Duration.ZERO;
            while (!Uninterruptibles.awaitUninterruptibly(closed, wait)) {
                Shown outcome = attempt(subject, chore);
                if (!outcome.equals(shown) && closed.getCount() > 0 && show(subject, outcome)) {
                    shown = outcome;
                }
                wait = outcome.trouble() == null ? pause.get() : Comparators.max(pause.get(), Duration.ofSeconds(1));
            }
        });
    }

    /** Like {@link #every}, but after heavy work it rests three times as long as it worked, up to two seconds. */
    void gently(Duration pause, Subject subject, Runnable chore) {
        gently(() -> pause, subject, chore);
    }

    void gently(Supplier<Duration> pause, Subject subject, Runnable chore) {
        every(pause, subject, () -> {
            Stopwatch watch = Stopwatch.createStarted();
            chore.run();
            Duration rest = Comparators.min(watch.elapsed().multipliedBy(3), Duration.ofSeconds(2))
                    .minus(pause.get());
            Uninterruptibles.sleepUninterruptibly(rest);
        });
    }

    /** Makes work say nothing of a site that is away or not set up, which has a notice of its own. */
    static Runnable unlessAway(Runnable work) {
        return () -> {
            try {
                work.run();
            } catch (DuetException e) {
                if (e.problem() != Problem.UNAVAILABLE && e.problem() != Problem.USAGE) {
                    throw e;
                }
                LOG.debug("a site is away", e);
            }
        };
    }

    /** Call it once all chores of this life are started: one that is no longer run cannot withdraw its own notice. */
    void withdrawNoticesOfOthers(Topic.Life life) {
        notices.keepOnly(life, Set.copyOf(started));
    }

    /** No chore starts another run. It does not wait for those under way, which may hang on a dead site: see {@link Term}. */
    @Override
    public void close() {
        closed.countDown();
    }

    private static Shown attempt(Subject subject, Runnable chore) {
        try {
            chore.run();
            return new Shown(null);
        } catch (RuntimeException e) {
            LOG.debug("{} failed", subject, e);
            return new Shown(DuetException.from(e).getMessage());
        }
    }

    private boolean show(Subject subject, Shown outcome) {
        String trouble = outcome.trouble();
        try {
            if (trouble == null) {
                notices.withdraw(subject);
            } else {
                LOG.warn("{}: {}", subject, trouble);
                notices.post(subject, trouble);
            }
            return true;
        } catch (DuetException e) {
            return false;
        }
    }

    private record Shown(@Nullable String trouble) {}
}
