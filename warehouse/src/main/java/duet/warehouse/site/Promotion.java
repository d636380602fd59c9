package duet.warehouse.site;

import duet.warehouse.Session;
import java.time.Instant;
import java.util.Optional;

/**
 * A promotion, as the promoted site records it in the promotion's own transaction.
 *
 * @param report as JSON
 * @param fenced whether the former primary is known to refuse writes
 * @param finished whether the hooks have succeeded
 */
public record Promotion(
        long epoch, boolean planned, String formerPrimary, String report, boolean fenced, boolean finished) {
    public static Optional<Promotion> find(Session site, long epoch) {
        return site
                .list(
                        "select planned, former_primary, report, fenced, finished from duet.promotions where epoch = ?",
                        row -> new Promotion(
                                epoch,
                                row.getBoolean(1),
                                row.getString(2),
                                row.getString(3),
                                row.getBoolean(4),
                                row.getBoolean(5)),
                        epoch)
                .stream()
                .findFirst();
    }

    public static Optional<Instant> timeOf(Session site, long epoch) {
        return site
                .list("select promoted_at from duet.promotions where epoch = ?", row -> Session.instant(row, 1), epoch)
                .stream()
                .findFirst();
    }

    public static void markFenced(Session site, String formerPrimary) {
        site.update("update duet.promotions set fenced = true where former_primary = ? and not fenced", formerPrimary);
    }

    public void add(Session site) {
        site.update(
                "insert into duet.promotions (epoch, planned, former_primary, report, fenced, finished) values (?, ?, ?, ?, ?, ?)",
                epoch,
                planned,
                formerPrimary,
                report,
                fenced,
                finished);
    }

    public void markFinished(Session site) {
        site.update("update duet.promotions set finished = true where epoch = ?", epoch);
    }
}
