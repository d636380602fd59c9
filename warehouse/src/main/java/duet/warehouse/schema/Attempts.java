package duet.warehouse.schema;

import duet.model.DuetException;
import duet.model.Problem;
import java.util.Optional;
import java.util.function.Supplier;

/** Tells a server's refusal, which concerns one object, from its absence, which ends the sync. */
final class Attempts {
    private static final int READS = 3;

    private Attempts() {}

    /** Reading a catalog fails now and then, when ETL drops something at that moment. */
    static <T> T read(Supplier<T> reader) {
        for (int attempt = 1; ; attempt++) {
            try {
                return reader.get();
            } catch (DuetException e) {
                if (attempt == READS || e.problem() == Problem.UNAVAILABLE) {
                    throw e;
                }
            }
        }
    }

    static Optional<DuetException> of(Runnable work) {
        try {
            work.run();
            return Optional.empty();
        } catch (DuetException e) {
            if (e.problem() == Problem.UNAVAILABLE) {
                throw e;
            }
            return Optional.of(e);
        }
    }
}
