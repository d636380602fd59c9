package duet.warehouse.schema;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Threads;
import duet.warehouse.Session;
import duet.warehouse.SqlErrors;
import duet.warehouse.code.Confinement;
import duet.warehouse.code.Standstill;
import duet.warehouse.site.Carried;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Applies changes to the standby behind the fence, and keeps the record from which the report is made. */
final class StandbyWriter {
    private static final int CHANGES_PER_TRANSACTION = 50;
    private static final Duration LOCK_PATIENCE = Duration.ofSeconds(2);
    private static final Duration PAUSE = Duration.ofMillis(200);
    private static final String NOT_IN_A_TRANSACTION = "25001";
    private static final Pattern OF_COMMENT = Pattern.compile(": (set|remove) comment( on .*)?$");
    private static final Pattern PASSWORD_HASH = Pattern.compile("md5\\p{XDigit}{32}|SCRAM-SHA-256\\$[\\w$:+/=]+");
    // New readers queue behind a waiting ALTER, so it does not wait long. Event triggers have fired on the primary.
    private static final List<String> SETTINGS = List.of(
            "lock_timeout = '500ms'",
            "statement_timeout = '1min'",
            "session_replication_role = replica",
            "application_name = '" + Standstill.ALTERING + "'");

    private final Session standby;
    private final Consumer<Session> fence;
    private final boolean dryRun;
    private final Stopwatch waitedForLocks = Stopwatch.createUnstarted();
    private final Set<String> applied = new LinkedHashSet<>();
    private final Map<String, SchemaReport.Failure> failed = new LinkedHashMap<>();
    private final List<SchemaReport.Failure> warnings = new ArrayList<>();
    private final Set<String> access = new LinkedHashSet<>();
    private final List<String> held = new ArrayList<>();
    private final List<String> postponed = new ArrayList<>();
    private final Set<String> onlyOnStandby = new TreeSet<>();

    StandbyWriter(Session standby, Consumer<Session> fence, boolean dryRun) {
        this.standby = standby;
        this.fence = fence;
        this.dryRun = dryRun;
    }

    void apply(List<Change> changes) {
        if (dryRun) {
            changes.forEach(change -> note(change, Optional.empty()));
            return;
        }
        for (List<Change> batch : Lists.partition(changes, CHANGES_PER_TRANSACTION)) {
            Deque<Change> left = new ArrayDeque<>(batch);
            while (!left.isEmpty()) {
                applySome(left);
            }
        }
    }

    /** Returns those that have changed the standby. */
    List<Change> applyEach(List<Change> changes) {
        apply(changes);
        return changes.stream()
                .filter(change -> !dryRun && !failed.containsKey(change.object()))
                .toList();
    }

    boolean isDryRun() {
        return dryRun;
    }

    /** Returns whether any of them has changed the standby. */
    boolean applyAny(List<Change> changes) {
        int before = applied.size();
        apply(changes);
        return !dryRun && applied.size() > before;
    }

    /** Lists what the step applies among the changes of access too. */
    void asAccess(Runnable step) {
        int before = applied.size();
        step.run();
        applied.stream()
                .skip(before)
                .filter(change -> !OF_COMMENT.matcher(change).find())
                .forEach(access::add);
    }

    /** Writes Duet's own records, which the report leaves out. */
    void remember(Runnable write) {
        if (!dryRun && Carried.isKept(standby)) {
            standby.begin();
            fence.accept(standby);
            write.run();
            standby.commit();
        }
    }

    boolean hasDropped(String object) {
        return applied.contains(object + ": drop");
    }

    void postpone(String object) {
        postponed.add(object);
    }

    void hold(List<String> objects) {
        held.addAll(objects);
    }

    /** For drops that may well be refused: their objects are then merely left on the standby. */
    void applyOrKeep(List<Change> drops) {
        // A dry run cannot tell which would be.
        apply(
                dryRun
                        ? drops.stream()
                                .filter(drop -> !DefinitionSync.SET_ASIDE_SUFFIX
                                        .matcher(drop.object())
                                        .find())
                                .toList()
                        : drops);
        for (Change drop : drops) {
            if (failed.remove(drop.object()) != null || !hasDropped(drop.object())) {
                keep(drop.object());
            }
        }
    }

    /**
     * Repeats a step while it gets somewhere, since one object may need another that comes later or from another
     * step. Only what the last round found is reported as failed or as left on the standby.
     */
    void untilSettled(Runnable step) {
        Set<String> failedBefore = Set.copyOf(failed.keySet());
        Set<String> keptBefore = Set.copyOf(onlyOnStandby);
        int count;
        do {
            failed.keySet().retainAll(failedBefore);
            onlyOnStandby.retainAll(keptBefore);
            count = applied.size();
            step.run();
        } while (!dryRun && applied.size() > count);
    }

    /** Runs a step that a later one repeats, and returns the objects that failed in it instead of reporting them. */
    List<String> quietly(Runnable step) {
        Map<String, SchemaReport.Failure> before = new LinkedHashMap<>(failed);
        failed.clear();
        step.run();
        List<String> objects = List.copyOf(failed.keySet());
        failed.clear();
        failed.putAll(before);
        return objects;
    }

    void refuse(String object, String reason) {
        failed.put(
                object,
                new SchemaReport.Failure(object, PASSWORD_HASH.matcher(reason).replaceAll("(withheld)")));
    }

    /** Reports a side effect, which no later round can make good. */
    void warn(String object, String reason) {
        warnings.add(new SchemaReport.Failure(object, reason));
    }

    void keep(String object) {
        onlyOnStandby.add(object);
    }

    SchemaReport report() {
        return new SchemaReport(
                List.copyOf(applied),
                ImmutableList.copyOf(Iterables.concat(failed.values(), warnings)),
                onlyOnStandby.stream().filter(object -> !hasDropped(object)).toList(),
                List.copyOf(access),
                List.copyOf(held),
                List.copyOf(postponed));
    }

    /** Runs one transaction. It ends early at a lock that is taken, so as not to hold others while it waits again. */
    private void applySome(Deque<Change> left) {
        Change change;
        Optional<DuetException> failure;
        standby.begin();
        try {
            fence.accept(standby);
            Confinement.begin(standby);
            standby.execute(
                    SETTINGS.stream().map(setting -> "set local " + setting).collect(joining("; ")));
            do {
                change = left.remove();
                failure = attempt(change);
                if (failure.filter(this::isWorthWaitingFor).isPresent()) {
                    left.addFirst(change);
                } else if (failure.filter(StandbyWriter::needsAutocommit).isEmpty()) {
                    note(change, failure);
                    if (failure.isPresent()) {
                        Lists.reverse(change.otherwise()).forEach(left::addFirst);
                    }
                }
            } while (!left.isEmpty()
                    && failure.filter(StandbyWriter::endsTransaction).isEmpty());
            standby.commit();
        } catch (RuntimeException e) {
            if (DuetException.from(e).problem() != Problem.UNAVAILABLE) {
                standby.rollback();
            }
            throw e;
        }
        if (failure.filter(StandbyWriter::needsAutocommit).isPresent()) {
            note(change, Attempts.of(change.ways().get(0)));
        } else if (failure.filter(this::isWorthWaitingFor).isPresent()) {
            waitedForLocks.start();
            Threads.sleep(PAUSE);
            waitedForLocks.stop();
        }
    }

    /** A load that is under way soon ends. A whole sync waits only so long, however many objects are locked. */
    private boolean isWorthWaitingFor(DuetException failure) {
        return failure.problem() == Problem.BUSY && waitedForLocks.elapsed().compareTo(LOCK_PATIENCE) < 0;
    }

    private Optional<DuetException> attempt(Change change) {
        Optional<DuetException> failure = Optional.empty();
        for (Runnable way : change.ways()) {
            failure = standby.attempt(way);
            if (failure.isEmpty() || endsTransaction(failure.get())) {
                break;
            }
        }
        return failure;
    }

    private void note(Change change, Optional<DuetException> failure) {
        if (failure.isPresent()) {
            refuse(change.object(), failure.get().getMessage());
        } else {
            applied.add(change.description());
        }
    }

    private static boolean endsTransaction(DuetException failure) {
        return failure.problem() == Problem.BUSY || needsAutocommit(failure);
    }

    /** True of resource groups, and of enum labels in Greenplum 6. They follow straight on a fenced transaction. */
    private static boolean needsAutocommit(DuetException failure) {
        return SqlErrors.stateOf(failure).equals(NOT_IN_A_TRANSACTION);
    }
}
