package duet.warehouse;

/** Where a site keeps the definitions that Duet had to drop or replace. */
public final class SavedViews {
    private SavedViews() {}

    public static void add(Session site, String name, String definition, String reason) {
        site.update(
                "insert into duet.saved_views (view_name, definition, reason) values (?, ?, ?)",
                name,
                definition,
                reason);
    }
}
