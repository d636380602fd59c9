package duet.state;

import duet.config.Config;
import duet.model.DuetException;
import duet.model.InstallationId;
import duet.model.Json;
import duet.model.Problem;
import duet.sites.Attempt;
import duet.sites.Census;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/** The installation that a state database belongs to. */
public final class StateOwner {
    private static final String REMEDY = "Give this one a new, empty state database";

    private StateOwner() {}

    /** Opens the state for a command. That may not have asked the sites, so it goes by the databases' names. */
    public static StateDatabase open(Config config, String applicationName) {
        StateDatabase state = new StateDatabase(config.stateDatabase(), applicationName, null);
        try {
            require(new InstallationId(null, config.databases()), find(state).orElse(InstallationId.UNKNOWN));
            return state;
        } catch (DuetException e) {
            state.close();
            throw e;
        }
    }

    /** Starts work that a command can do without, should the state database be away. */
    public static <T> Attempt<T> attempt(
            Config config, String applicationName, Duration limit, Function<StateDatabase, T> work) {
        return new Attempt<>("the state database", limit, () -> {
            try (StateDatabase state = open(config, applicationName)) {
                return work.apply(state);
            }
        });
    }

    /** Empty if it was never used. It works before any migration. */
    public static Optional<InstallationId> find(Config config) {
        try (StateDatabase state = new StateDatabase(config.stateDatabase(), "duet migration", null)) {
            return find(state);
        }
    }

    public static Optional<InstallationId> find(StateDatabase state) {
        return state.read(db -> db.select("select to_regclass('controller') is null")
                        .mapTo(Boolean.class)
                        .one()
                ? Optional.empty()
                : db.select("""
                        select installation from (select to_json(c) ->> 'installation' as installation, primary_site from controller c) known
                        where installation is not null or primary_site is not null""")
                        .map((row, context) -> row.getString(1) == null
                                ? InstallationId.UNKNOWN
                                : Json.read(row.getString(1), InstallationId.class))
                        .findOne());
    }

    /** Throws unless a state that was used may serve these sites. */
    public static void require(Census census, InstallationId sites, InstallationId owner) {
        if (census.isBlank()) {
            throw Problem.USAGE.error(
                    "the state database belongs to another installation: it has been used, and none of these sites has Duet. "
                            + REMEDY);
        }
        require(sites, owner);
    }

    public static void require(InstallationId sites, InstallationId owner) {
        if (!sites.mayUse(owner)) {
            throw owner.refusal("the state database", REMEDY);
        }
    }

    /** Throws if it is another's. */
    public static void claim(StateDatabase state, InstallationId installation) {
        state.write(db -> {
            db.select("select installation from controller where installation is not null")
                    .mapTo(String.class)
                    .forEach(owner -> require(installation, Json.read(owner, InstallationId.class)));
            db.execute("update controller set installation = ?", Json.write(installation));
        });
    }
}
