package duet.controller;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.TableName;
import duet.sites.Roles;
import duet.sites.Site;
import duet.sites.compare.ArchiveGaps;
import duet.warehouse.site.Holding;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Enqueues what an archive is owed that no request stands for: what the primary had received before its promotion, and
 * the drops and renames that standbys follow by themselves. The ledgers keep both, so each term finds them again.
 */
final class ArchiveDebts implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(ArchiveDebts.class);

    private final Roles roles;
    private final String archive;
    private final Set<Holding> settled = new HashSet<>();
    private boolean inheritanceSettled;

    ArchiveDebts(Roles roles, String archive) {
        this.roles = roles;
        this.archive = archive;
    }

    @Override
    public void run() {
        if (!inheritanceSettled) {
            enqueue(roles.primary().sessions().call(Holding::all));
            inheritanceSettled = true;
        }
        for (Site standby : roles.standbys()) {
            Chores.unlessAway(() -> follow(standby)).run();
        }
    }

    private void follow(Site standby) {
        List<Holding> news = standby.sessions().call(Holding::notLoaded).stream()
                .filter(held -> !settled.contains(held))
                .toList();
        Set<TableName> undecided = enqueue(news).undecided();
        news.stream().filter(held -> !undecided.contains(held.table())).forEach(settled::add);
    }

    @CanIgnoreReturnValue
    private ArchiveGaps enqueue(List<Holding> known) {
        ArchiveGaps gaps = ArchiveGaps.of(roles, archive, known);
        gaps.enqueue(roles.primary());
        if (gaps.size() > 0) {
            LOG.info("{}: enqueued", gaps.describe());
        }
        return gaps;
    }
}
