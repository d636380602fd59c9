package duet.warehouse.site;

import com.google.common.collect.Collections2;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.Problem;
import duet.model.Request;
import duet.model.Run;
import duet.model.TableName;
import duet.warehouse.Cells;
import duet.warehouse.Located;
import duet.warehouse.Session;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * What ETL has told the primary beside its requests.
 *
 * @param runs those that are open, or not yet published everywhere
 * @param points the names of the restore points that were asked for, oldest first
 */
public record Signals(List<Run> runs, Map<UUID, String> points) {
    public static final Signals NONE = new Signals(List.of(), Map.of());

    private static final String UNWRITABLE = """
            with own as (select array(select oid from pg_roles where pg_has_role((select oid from pg_roles where rolname = ?), oid, 'member')) as roles)
            select name from own, unnest(?::text[], ?::oid[]) t (name, id)
            where not exists (select from unnest(roles) r where has_table_privilege(r, id, 'update, delete, truncate'))""";

    static Signals read(Session primary) {
        List<Run> runs = new ArrayList<>();
        Map<UUID, String> points = new LinkedHashMap<>();
        primary.forEach("""
                select s.id, s.kind, s.name, s.given_by, s.given_at, min(c.given_at) from duet.signals s left join duet.signals c on c.closes = s.id
                where s.kind <> 'close' group by 1, 2, 3, 4, 5 order by 5""", row -> {
            UUID id = row.getObject(1, UUID.class);
            if (row.getString(2).equals("point")) {
                points.put(id, row.getString(3));
            } else {
                runs.add(new Run(
                        id,
                        row.getString(3),
                        row.getString(4),
                        Cells.instant(row, 5),
                        row.getObject(6) == null ? null : Cells.instant(row, 6)));
            }
        });
        return new Signals(runs, points);
    }

    /** The runs that a request names, and that were open when it was made. The latest comes first. */
    public List<Run> namedBy(Request request) {
        return Lists.reverse(runs).stream()
                .filter(run -> run.name().equals(request.run()) && run.wasOpenAt(request.enqueuedAt()))
                .toList();
    }

    /** Of these tables, the ones that whoever opened the run could not lock, and so may not hold back either. */
    public static Set<TableName> beyond(Session primary, Run run, Map<TableName, Located> tables) {
        return Set.copyOf(primary.list(
                UNWRITABLE,
                row -> TableName.parse(row.getString(1)),
                run.openedBy(),
                tables.keySet(),
                Collections2.transform(tables.values(), Located::oid)));
    }

    /** For each of these tables that one of the runs may be changing, that run. */
    public static Map<TableName, Run> covering(Session primary, List<Run> runs, Collection<TableName> tables) {
        Map<TableName, Run> covered = new HashMap<>();
        if (!runs.isEmpty()) {
            Map<TableName, Located> located = Located.find(primary, tables);
            runs.forEach(run -> Sets.difference(located.keySet(), beyond(primary, run, located))
                    .forEach(table -> covered.putIfAbsent(table, run)));
        }
        return covered;
    }

    /** Under a dump's snapshot: throws if a run that it shows as open may be changing one of these tables. */
    public static void requireNoOpenRun(Session primary, Collection<TableName> tables) {
        if (!tables.isEmpty()) {
            covering(
                            primary,
                            read(primary).runs.stream()
                                    .filter(run -> run.closedAt() == null)
                                    .toList(),
                            tables)
                    .forEach((table, run) -> {
                        throw Problem.BUSY.error(table, "nobody has enqueued it, and " + run + " is open");
                    });
        }
    }

    /** Returns false, at once, while Greenplum has an ETL transaction open that has signalled. */
    @CanIgnoreReturnValue
    public static boolean forget(Session primary, UUID done) {
        return primary.unlessBusy(
                () -> primary.one("select duet.forget_signal(?::text::uuid)", row -> true, done.toString()));
    }
}
