package duet.warehouse;

import duet.warehouse.dialect.Phrase;

/** Which cluster a server belongs to, and its timeline, which rises when a replica or a standby coordinator takes over. */
public record Lineage(String cluster, long timeline) {
    private static final int TIMELINE_DIGITS = 8;

    public static Lineage of(Session session) {
        String both = session.one("select " + session.sql(Phrase.HISTORY), row -> row.getString(1));
        int split = both.length() - TIMELINE_DIGITS;
        return new Lineage(both.substring(0, split), Long.parseLong(both.substring(split), 16));
    }
}
