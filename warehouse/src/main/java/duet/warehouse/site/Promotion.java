package duet.warehouse.site;

import duet.warehouse.Cells;
import duet.warehouse.Session;
import java.time.Instant;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * A promotion, as the promoted site records it in the promotion's own transaction.
 *
 * @param report as JSON
 * @param done the steps that are known to have succeeded
 */
public record Promotion(long epoch, Kind kind, String formerPrimary, String report, Set<Step> done) {
    /** The command that made it. */
    public enum Kind {
        FAILOVER,
        SWITCHOVER
    }

    /** What may have to be completed after the commit. */
    public enum Step {
        /** The former primary refuses writes. */
        FENCE,
        HOOKS
    }

    public static Optional<Promotion> find(Session site, long epoch) {
        return site
                .list(
                        "select planned, former_primary, report, fenced, finished from duet.promotions where epoch = ?",
                        row -> {
                            Set<Step> done = EnumSet.noneOf(Step.class);
                            if (row.getBoolean(4)) {
                                done.add(Step.FENCE);
                            }
                            if (row.getBoolean(5)) {
                                done.add(Step.HOOKS);
                            }
                            return new Promotion(
                                    epoch,
                                    row.getBoolean(1) ? Kind.SWITCHOVER : Kind.FAILOVER,
                                    row.getString(2),
                                    row.getString(3),
                                    done);
                        },
                        epoch)
                .stream()
                .findFirst();
    }

    /** Makes a site the primary in one transaction. {@code decide} gets the site as it is in that, and may throw. */
    public static Promotion make(Session session, String site, Function<SiteRecord, Promotion> decide) {
        RoleChange change = RoleChange.begin(session, site);
        Promotion made = decide.apply(change.before());
        made.add(session);
        // After a switchover the former primary is a standby already, and has nothing to rejoin.
        change.commit(
                change.before().as(SiteRecord.Role.PRIMARY, made.epoch, made.planned() ? null : made.formerPrimary),
                false);
        return made;
    }

    public boolean planned() {
        return kind == Kind.SWITCHOVER;
    }

    public boolean fenced() {
        return done.contains(Step.FENCE);
    }

    public boolean finished() {
        return done.contains(Step.HOOKS);
    }

    public static Optional<Instant> timeOf(Session site, long epoch) {
        return site
                .list("select promoted_at from duet.promotions where epoch = ?", row -> Cells.instant(row, 1), epoch)
                .stream()
                .findFirst();
    }

    public static void markFenced(Session site, String formerPrimary) {
        site.update("update duet.promotions set fenced = true where former_primary = ? and not fenced", formerPrimary);
    }

    private void add(Session site) {
        site.update(
                "insert into duet.promotions (epoch, planned, former_primary, report, fenced, finished) values (?, ?, ?, ?, ?, ?)",
                epoch,
                planned(),
                formerPrimary,
                report,
                fenced(),
                finished());
    }

    public void markFinished(Session site) {
        site.update("update duet.promotions set finished = true where epoch = ?", epoch);
    }
}
