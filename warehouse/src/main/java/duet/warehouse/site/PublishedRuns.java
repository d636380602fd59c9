package duet.warehouse.site;

import duet.model.Run;
import duet.warehouse.Session;
import java.util.Collection;
import java.util.Set;
import java.util.UUID;

/** A standby's record of the runs whose tables it shows. */
public final class PublishedRuns {
    private PublishedRuns() {}

    /** Along with the next statement. A run is {@code complete} unless an operator gave some of it up. */
    public static void add(Session standby, Run run, boolean complete) {
        standby.forEachLater(
                """
                insert into duet.runs (id, name, opened_at, closed_at, complete) select ?::text::uuid, ?::text, ?::timestamptz, ?::timestamptz, ?::boolean
                where not exists (select from duet.runs where id = ?::text::uuid)""",
                row -> {},
                run.id().toString(),
                run.name(),
                run.openedAt(),
                run.closedAt(),
                complete,
                run.id().toString());
    }

    public static Set<UUID> among(Session standby, Collection<UUID> runs) {
        return runs.isEmpty()
                ? Set.of()
                : Set.copyOf(standby.list(
                        "select id from duet.runs where id in (select unnest(?::uuid[]))",
                        row -> row.getObject(1, UUID.class),
                        runs));
    }
}
