package duet.transport.host;

import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.RateLimiter;
import duet.model.Threads;
import duet.transport.rpc.Call;
import duet.transport.rpc.Handlers;
import duet.transport.rpc.Peer;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A cap on the bytes that all hosts together send to one site. The controller keeps the account, and each sender asks it
 * before every portion.
 */
public record Pace(String site, long bytesPerSecond, int portion) implements Call.Order {
    /** So small that every one of many links sends often, and none looks silent. */
    public static Pace of(String site, long bytesPerSecond, int links) {
        return new Pace(
                site, bytesPerSecond, (int) Longs.constrainToRange(bytesPerSecond / 10 / links, 32 << 10, 1 << 30));
    }

    /** The controller's half. */
    public static void keepAccounts(Handlers handlers) {
        Map<String, RateLimiter> accounts = new ConcurrentHashMap<>();
        handlers.obey(
                Pace.class,
                pace -> accounts.computeIfAbsent(pace.site, site -> RateLimiter.create((double) pace.bytesPerSecond))
                        .acquire(pace.portion));
    }

    /** Asks for each portion while the one before it is written, so that the way to the controller costs nothing. */
    OutputStream slow(OutputStream link, Peer controller, long bytes) {
        return new FilterOutputStream(link) {
            private long unasked = bytes;
            private long allowed;
            private CompletableFuture<Done> next = ask();

            @Override
            public void write(byte[] data, int offset, int length) throws IOException {
                while (allowed < length) {
                    Threads.await(next);
                    allowed += portion;
                    next = ask();
                }
                allowed -= length;
                out.write(data, offset, length);
            }

            private CompletableFuture<Done> ask() {
                int wanted = (int) Math.min(portion, unasked);
                unasked -= wanted;
                return wanted == 0
                        ? CompletableFuture.completedFuture(new Done())
                        : controller.start(new Pace(site, bytesPerSecond, wanted));
            }
        };
    }
}
