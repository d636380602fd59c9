package duet.controller;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;

/** Lets work take a share of the time. */
final class Budget {
    private final Clock clock;
    private final int percent;
    private Instant restUntil = Instant.MIN;

    Budget(Clock clock, int percent) {
        this.clock = clock;
        this.percent = percent;
    }

    /** Runs the work, unless it is still resting from the last. */
    void spend(Runnable work) {
        Instant start = clock.instant();
        if (!start.isBefore(restUntil)) {
            try {
                work.run();
            } finally {
                restUntil = start.plus(Duration.between(start, clock.instant())
                        .multipliedBy(100)
                        .dividedBy(percent));
            }
        }
    }
}
