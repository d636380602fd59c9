package duet.warehouse;

import duet.warehouse.change.PlainContents;

/** A session of a scratch database, with the settings that a user's has. */
public final class TrialSession implements AutoCloseable {
    private final Session session;

    public TrialSession(Database scratch, String applicationName) {
        session = scratch.connect(applicationName);
        session.execute("reset all; set extra_float_digits = 3; set default_transaction_read_only = off");
    }

    public void run(String script) {
        session.execute(script);
    }

    public boolean holds(String query) {
        return session.one(query, row -> row.getBoolean(1));
    }

    public void wipe() {
        PlainContents.wipe(session);
    }

    @Override
    public void close() {
        session.close();
    }
}
