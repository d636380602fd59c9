package duet.controller;

import duet.sites.Roles;
import duet.sites.Site;
import duet.state.Leadership;
import duet.warehouse.site.SiteRecord;
import java.util.concurrent.CompletableFuture;

/** Ends the term when a site shows that a promotion has happened. At first contact it ends earlier controllers' sessions. */
final class SiteWatch implements Runnable {
    private final Site site;
    private final Roles roles;
    private final String applicationName;
    private final CompletableFuture<String> over;
    private boolean cleared;

    SiteWatch(Site site, Roles roles, String applicationName, CompletableFuture<String> over) {
        this.site = site;
        this.roles = roles;
        this.applicationName = applicationName;
        this.over = over;
    }

    @Override
    public void run() {
        SiteRecord record = site.record();
        if (record.epoch() > roles.epoch()
                || (site.equals(roles.primary()) && record.role() != SiteRecord.Role.PRIMARY)) {
            over.complete("site " + site.name() + " is now a " + record.role() + " of epoch " + record.epoch());
        } else if (!cleared) {
            site.sessions()
                    .run(session -> session.list(
                            "select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and application_name like ? and application_name <> ?",
                            row -> true,
                            Leadership.APPLICATION + "%",
                            applicationName));
            cleared = true;
        }
    }
}
