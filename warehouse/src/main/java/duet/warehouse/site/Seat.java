package duet.warehouse.site;

import duet.model.DuetException;
import duet.warehouse.Database;
import duet.warehouse.Session;
import java.time.Duration;
import java.util.Optional;

/**
 * A controller's place in a site: a session whose name says who leads. Controllers with different state databases meet
 * only here. It needs no write and no lock, and is gone with its process.
 */
public final class Seat implements AutoCloseable {
    private static final String APPLICATION = "duet leader ";
    // Any role can give its session any name.
    private static final String OTHERS =
            " from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()"
                    + " and application_name like '" + APPLICATION
                    + "%' and usesysid in (select oid from pg_roles where rolsuper)";
    private static final String ALIVE = " and state_change > now() - ? * interval '1 ms'";

    private final Session session;
    private final Duration patience;

    /**
     * Opens the session, which is not yet to have the seat.
     *
     * @param holder a word that no other controller has, then what to call this one
     * @param patience for how long a holder may be silent
     */
    public Seat(Database site, String holder, Duration patience) {
        this.patience = patience;
        session = site.connect(APPLICATION + holder);
        try {
            session.limitStatementsTo(patience);
            session.execute("set track_activities = on");
        } catch (DuetException e) {
            session.close();
            throw e;
        }
    }

    /** What to call another controller that is alive here. The server may have cut the name short. Of two that come at once, at least one sees the other. */
    public Optional<String> rival() {
        return session
                .list(
                        "select split_part(application_name, ' ', 4)" + OTHERS + ALIVE
                                + " and application_name <> current_setting('application_name')",
                        row -> row.getString(1),
                        patience.toMillis())
                .stream()
                .findFirst();
    }

    /** Ends the other controllers' seats, so that one which wakes up has to ask again. */
    public void take() {
        session.list("select pg_terminate_backend(pid)" + OTHERS, row -> true);
    }

    /** Shows that the holder is alive, and throws if the session is not. */
    public void keep() {
        session.execute("select 1");
    }

    /** What to call the controller that has the seat. One that only asks for it has come later. */
    public static Optional<String> holder(Session site, Duration patience) {
        return site
                .list(
                        "select split_part(application_name, ' ', 4)" + OTHERS + ALIVE + " order by backend_start",
                        row -> row.getString(1),
                        patience.toMillis())
                .stream()
                .findFirst();
    }

    /** Ends the sessions whose names begin alike and are not this controller's own. */
    public static void endOtherSessions(Session site, String prefix, String own) {
        site.list(
                "select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and application_name like ? and application_name <> ?",
                row -> true,
                prefix + "%",
                own);
    }

    @Override
    public void close() {
        session.close();
    }
}
