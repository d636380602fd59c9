package duet.e2e;

import java.util.concurrent.Callable;

/** Keeps checked exceptions out of test helpers' signatures. */
final class Unchecked {
    interface Action {
        void run() throws Exception;
    }

    private Unchecked() {}

    static <T> T get(Callable<T> work) {
        try {
            return work.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    static void run(Action work) {
        get(() -> {
            work.run();
            return null;
        });
    }
}
