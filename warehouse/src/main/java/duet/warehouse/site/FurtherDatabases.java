package duet.warehouse.site;

import duet.warehouse.Session;
import java.util.List;

/** The databases that the installation protects beside this one. Each site's home database knows them, even if it has lost one. */
public final class FurtherDatabases {
    private FurtherDatabases() {}

    public static List<String> read(Session home) {
        return !SiteSchema.hasTable(home, "databases")
                ? List.of()
                : home.list("select distinct name from duet.databases", row -> row.getString(1));
    }

    public static void add(Session home, String name) {
        if (!read(home).contains(name)) {
            home.update("insert into duet.databases values (?)", name);
        }
    }

    public static void remove(Session home, String name) {
        if (read(home).contains(name)) {
            home.update("delete from duet.databases where name = ?", name);
        }
    }
}
