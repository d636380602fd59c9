package duet.controller;

import duet.config.Config;
import duet.model.InstallationId;
import duet.sites.Attempt;
import duet.sites.Belongings;
import duet.sites.Census;
import duet.sites.Roles;
import duet.sites.Sites;
import duet.state.StateDatabase;
import duet.state.StateOwner;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a controller out of another installation's state, and gives an id to an installation that an earlier release made. */
final class Enrolment {
    private static final Logger LOG = LoggerFactory.getLogger(Enrolment.class);

    private Enrolment() {}

    /** Before the controller migrates the state or leads in it, either of which would disturb its owner. */
    static void requireOwnState(Config config) {
        StateOwner.find(config).ifPresent(owner -> {
            try (Sites sites = new Sites(config, "duet run")) {
                Census census = Census.ofThoseAwake(sites.all());
                census.records();
                StateOwner.require(census, sites.identity(), owner);
            }
        });
    }

    /** Returns with the id in the primary and the state. Standbys get it at first contact, spools and archives at first use. */
    static void complete(Config config, Sites sites, Roles roles, StateDatabase state) {
        InstallationId identity = sites.identity();
        InstallationId ofState = StateOwner.find(state).orElse(InstallationId.UNKNOWN);
        StateOwner.require(identity, ofState);
        if (identity.id() == null) {
            // The standby may have been promoted before it had the id that its old primary gave to all else.
            Belongings belongings = new Belongings(config, List.of(roles.primary()), roles.primary());
            List<Belongings.Place> archives = new Attempt<>(
                            "the archives", config.timeouts().silence(), belongings::archives)
                    .value()
                    .orElse(List.of());
            identity = belongings.inherit(
                    Stream.concat(Stream.of(ofState), archives.stream().map(Belongings.Place::owner)));
            StateOwner.require(identity, ofState);
            LOG.info("this installation takes the id {}", identity.id());
            // The agent that was asked has started without one.
            roles.primary().agents().stop();
        }
        roles.primary().upgrade(identity);
        StateOwner.claim(state, identity);
    }
}
