package duet.controller;

import com.google.common.collect.Lists;
import duet.config.Config;
import duet.metrics.GraphiteFeed;
import duet.metrics.PrometheusEndpoint;
import duet.model.DuetException;
import duet.model.JobId;
import duet.model.Problem;
import duet.model.Threads;
import duet.sites.Fleets;
import duet.sites.Roles;
import duet.sites.Site;
import duet.sites.Sites;
import duet.state.Leadership;
import duet.state.Migrations;
import duet.state.Notices;
import duet.state.SiteRoles;
import duet.state.StateDatabase;
import duet.state.Timelines;
import duet.state.Topic;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Leads whenever it can, and starts over from stored state whenever something it relied on has changed. */
public final class Controller {
    private static final Logger LOG = LoggerFactory.getLogger(Controller.class);
    private static final Duration PAUSE = Duration.ofSeconds(1);

    private static final Duration CREW_LOOK = Duration.ofSeconds(10);

    private final Config config;
    private final CompletableFuture<String> stopped = new CompletableFuture<>();
    private final Alerting alerting;
    private final Fleets fleets;
    private final Workers workers;

    private String lastComplaint = "";

    /** That of the home database also serves the further ones. */
    public Controller(Config config) {
        this(config, new Fleets(config), new Workers());
    }

    private Controller(Config config, Fleets fleets, Workers workers) {
        this.config = config;
        this.fleets = fleets;
        this.workers = workers;
        alerting = new Alerting(config);
    }

    /** Returns after {@link #stop}. Throws if the state database cannot be used at the start, or is another installation's. */
    public void run() {
        if (config.home().cluster().maybeSeveral()) {
            Threads.workFor(config.database());
        }
        Enrolment.requireOwnState(config);
        Migrations.apply(config.stateDatabase());
        serve();
        LOG.info("stopped");
    }

    private void serve() {
        while (!stopped.isDone()) {
            String run = JobId.random().value();
            try (StateDatabase state = new StateDatabase(config.stateDatabase(), Leadership.APPLICATION + run, run);
                    Leadership leadership = new Leadership(state, run)) {

                while (!stopped.isDone()
                        && !leadership.tryToLead(config.timeouts().silence())) {
                    alerting.stateDatabase(Optional.empty());
                    complain("another controller leads; waiting to take over");
                    pause(stopped);
                }
                if (!stopped.isDone()) {
                    lead(state, leadership, Leadership.APPLICATION + run);
                }
            } catch (DuetException e) {
                complain(e.getMessage());
                alerting.stateDatabase(Optional.of(e.getMessage()));
                pause(stopped);
                migrateIfWiped();
            }
        }
    }

    public void stop() {
        stopped.complete("Duet is stopping");
    }

    private void lead(StateDatabase state, Leadership leadership, String applicationName) {
        CompletableFuture<String> deposed = stopped.copy();
        Notices notices = new Notices(state);
        try (Crew crew = new Crew(config, state, further -> new Controller(further, fleets, workers));
                PrometheusEndpoint endpoint =
                        new PrometheusEndpoint(crew::statuses, config.timeouts().silence());
                Seats seats = new Seats(config);
                Chores chores = new Chores(notices)) {
            config.prometheus()
                    .ifPresent(address ->
                            chores.every(PAUSE, Topic.PROMETHEUS.subject(), () -> endpoint.listenOn(address)));
            chores.every(PAUSE, Topic.HEARTBEAT.subject(), () -> {
                try {
                    leadership.heartbeat();
                } catch (DuetException e) {
                    deposed.complete(e.getMessage());
                }
            });
            config.graphite()
                    .ifPresent(graphite -> chores.every(
                            graphite.interval(), Topic.GRAPHITE.subject(), new GraphiteFeed(graphite, crew::statuses)));
            if (config.cluster().maybeSeveral()) {
                chores.every(CREW_LOOK, Topic.DATABASES.subject(), crew);
            }
            alerting.start(chores, state);
            chores.withdrawNoticesOfOthers(Topic.Life.LEADERS_CHORE);
            while (!deposed.isDone()) {
                try (Sites sites = new Sites(config, applicationName, fleets)) {
                    sites.all()
                            .forEach(site -> site.sessions()
                                    .vetServerWith(session -> new Timelines(state).admit(site.name(), session)));
                    Roles roles = sites.roles();
                    seats.requireLead(roles.primary());
                    Enrolment.complete(config, sites, roles, state);
                    new SiteRoles(state)
                            .record(roles.primary().name(), roles.epoch(), Lists.transform(roles.former(), Site::name));
                    notices.withdraw(Topic.PRIMARY.subject());
                    LOG.info(
                            "leading; site {} is the primary of epoch {}",
                            roles.primary().name(),
                            roles.epoch());
                    lastComplaint = "";
                    LOG.info(
                            "{}",
                            new Term(config, roles, state, seats, applicationName, workers).serveUntil(deposed.copy()));
                } catch (DuetException e) {
                    complain(e.getMessage());
                    notices.post(Topic.PRIMARY.subject(), e.getMessage());
                    pause(deposed);
                }
            }
        }
        if (!stopped.isDone()) {
            throw Problem.UNAVAILABLE.error(deposed.join());
        }
    }

    private void migrateIfWiped() {
        try {
            if (!stopped.isDone()) {
                Migrations.apply(config.stateDatabase());
            }
        } catch (DuetException e) {
            LOG.debug("the state database is still away", e);
        }
    }

    private void complain(String message) {
        if (!message.equals(lastComplaint)) {
            LOG.warn("{}", message);
        }
        lastComplaint = message;
    }

    private static void pause(CompletableFuture<String> unless) {
        unless.copy()
                .completeOnTimeout("", PAUSE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }
}
