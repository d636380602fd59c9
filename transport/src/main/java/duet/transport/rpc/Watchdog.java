package duet.transport.rpc;

import duet.model.Threads;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** Barks once if it is not fed for a while. It ends waits that no time-out of a socket or stream would end. */
public final class Watchdog implements AutoCloseable {
    private static final long LOOK_MILLIS = 250;
    private static final ScheduledExecutorService CLOCK =
            Executors.newSingleThreadScheduledExecutor(Threads.named("watchdog"));

    private final AtomicLong fedAt = new AtomicLong(System.nanoTime());
    private final AtomicBoolean barked = new AtomicBoolean();
    private final Future<?> looking;

    public Watchdog(Duration patience, Runnable bark) {
        looking = CLOCK.scheduleWithFixedDelay(
                () -> {
                    if (System.nanoTime() - fedAt.get() > patience.toNanos() && barked.compareAndSet(false, true)) {
                        Threads.start("watchdog-bark", bark);
                    }
                },
                LOOK_MILLIS,
                LOOK_MILLIS,
                TimeUnit.MILLISECONDS);
    }

    public void feed() {
        fedAt.set(System.nanoTime());
    }

    public boolean barked() {
        return barked.get();
    }

    /** The same stream, feeding this watchdog whenever bytes are read in bulk. */
    public InputStream fedBy(InputStream stream) {
        return new FilterInputStream(stream) {
            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                int count = in.read(buffer, offset, length);
                feed();
                return count;
            }
        };
    }

    @Override
    public void close() {
        looking.cancel(false);
    }
}
