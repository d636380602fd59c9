package duet.controller;

import static java.util.stream.Collectors.toCollection;

import duet.model.DuetException;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.Units;
import duet.sites.Site;
import duet.state.Notices;
import duet.state.Requests;
import duet.state.StateDatabase;
import duet.warehouse.Located;
import duet.warehouse.site.FollowUps;
import duet.warehouse.site.LoadReport;
import duet.warehouse.site.RequestQueue;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Acts on what loads have left in a site, whoever made them: shows their notes, and has their links completed. */
final class LoadReports {
    private static final Logger LOG = LoggerFactory.getLogger(LoadReports.class);

    private final Site primary;
    private final Notices notices;
    private final Requests requests;
    private final Map<String, FollowUps> bySite = new ConcurrentHashMap<>();

    LoadReports(Site primary, StateDatabase state) {
        this.primary = primary;
        notices = new Notices(state);
        requests = new Requests(state);
    }

    /** In the order of the loads, since a later one may make a note untrue. */
    void workOff(Site site) {
        FollowUps followUps = bySite.computeIfAbsent(site.name(), name -> new FollowUps());
        synchronized (followUps) {
            for (List<FollowUps.Unread> page = site.sessions().call(followUps::unread);
                    !page.isEmpty();
                    page = site.sessions().call(followUps::unread)) {
                for (FollowUps.Unread unread : page) {
                    actOn(site, unread.report());
                    followUps.markDone(List.of(unread.id()));
                }
            }
            site.sessions().run(followUps::settle);
        }
    }

    private void actOn(Site site, LoadReport report) {
        notices.withdrawMissingLinks(site.name(), report.tables());
        for (LoadReport.Note note : report.notes()) {
            LOG.warn("{}: {}", site.name(), note.text());
            if (note.unlinked() == null) {
                notices.postOfLoad(site.name(), note.text());
            } else {
                notices.postMissingLink(site.name(), note.unlinked(), note.text());
            }
        }
        // A site that was promoted since has nobody to get them from.
        if (!report.copyAgain().isEmpty() && !site.equals(primary)) {
            try {
                copyAgain(report);
            } catch (DuetException e) {
                if (e.problem() == Problem.UNAVAILABLE || e.problem() == Problem.BUSY) {
                    throw e;
                }
                LOG.warn("{}: left to the next reconcile: {}", Units.some(report.copyAgain()), e.getMessage());
            }
        }
    }

    private void copyAgain(LoadReport report) {
        Set<TableName> group =
                primary.sessions().call(session -> Located.find(session, report.copyAgain())).values().stream()
                        .map(Located::root)
                        .collect(toCollection(TreeSet::new));
        // A follow-up's follow-up takes the earlier tables along, so each is a larger group and the chain ends.
        List<LoadReport.Version> earlier = report.versions().stream()
                .filter(version -> version.tables().size() > 1 && requests.areUnattended(version.requests()))
                .toList();
        if (earlier.stream().noneMatch(version -> version.tables().containsAll(group))) {
            primary.sessions().run(session -> {
                earlier.forEach(version ->
                        group.addAll(Located.find(session, version.tables()).keySet()));
                // As a group: on its own, one end of a link would be copied over and over while the other is held up.
                RequestQueue.add(session, List.of(List.copyOf(group)), RequestQueue.UNATTENDED, 0, false);
            });
        }
    }
}
