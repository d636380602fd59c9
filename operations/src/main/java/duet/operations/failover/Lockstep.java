package duet.operations.failover;

import duet.model.Problem;
import duet.sites.Site;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Phaser;
import java.util.function.Supplier;

/** Keeps the databases of one promotion in step. Each has a thread, and one that is done or has failed is not waited for. */
public final class Lockstep {
    private final Phaser phaser;
    private final List<String> failed = new CopyOnWriteArrayList<>();

    public Lockstep(int databases) {
        phaser = new Phaser(databases);
    }

    /** To be called once for each database. */
    public <T> T takePart(String database, Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException e) {
            failed.add(database);
            throw e;
        } finally {
            phaser.arriveAndDeregister();
        }
    }

    boolean isAlone() {
        return phaser.getRegisteredParties() == 1;
    }

    /** Waits until all others have come as far. Their steps bound the wait. */
    void meet() {
        phaser.arriveAndAwaitAdvance();
    }

    void meetUnlessOneFailed() {
        meet();
        if (!failed.isEmpty()) {
            throw Problem.REFUSED.error("not switched over, since database " + failed.get(0) + " cannot be");
        }
    }

    /** The home database comes last, since its hook sends the applications to the new site. */
    Shortfalls awaitOthers(Site own) {
        if (!own.isHome()) {
            return new Shortfalls(List.of(), List.of());
        }
        while (!isAlone()) {
            meet();
        }
        return new Shortfalls(List.copyOf(failed), List.of());
    }
}
