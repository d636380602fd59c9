package duet.warehouse.shape;

import com.google.common.collect.Lists;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.shape.Shape;
import duet.warehouse.Session;
import duet.warehouse.Unreadable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Finds the views that a standby must define anew if it has to rebuild some tables. */
public final class DependentViews {
    private static final String QUERY = """
            select distinct (%1$s)[1], (%1$s)[2], (select relkind from pg_class where oid = v.oid) in ('v', 'm') as is_view
            from (select unnest((
                      select array(select (select ev_class from pg_rewrite where oid = d.objid and rulename = '_RETURN')
                                   from pg_depend d
                                   where d.refclassid = 'pg_class'::regclass and d.refobjid = c.oid
                                     and (d.classid = 'pg_rewrite'::regclass) is true)
                          || case when c.relhassubclass then array(select inhrelid from pg_inherits where inhparent = c.oid) end
                      from pg_class c
                      where c.relname = w.name::name
                        and c.relnamespace = (select oid from pg_namespace where nspname = w.schema::name))) as oid
                  from unnest(?::text[], ?::text[]) w(schema, name)) v
            where (select relpersistence from pg_class where oid = v.oid) <> 't'
            """.formatted(Catalog.nameOf("v.oid"));

    /** A view on a relation, or one of its partitions or children, which may have views of its own. */
    private record Neighbour(TableName name, boolean isView) {}

    private DependentViews() {}

    /**
     * Reads the views that depend on these tables or their partitions, directly or not. The session must be in autocommit mode. A view
     * that cannot be read at once, because ETL has locked it or one of its tables, is left out.
     */
    public static List<Shape> read(Session session, Collection<TableName> tables) {
        Set<TableName> seen = new HashSet<>(tables);
        Set<TableName> views = new TreeSet<>();
        for (Collection<TableName> level = tables; !level.isEmpty(); ) {
            List<TableName> next = new ArrayList<>();
            for (Neighbour neighbour : neighbours(session, level)) {
                if (seen.add(neighbour.name())) {
                    next.add(neighbour.name());
                    if (neighbour.isView()) {
                        views.add(neighbour.name());
                    }
                }
            }
            level = next;
        }
        return views.isEmpty() ? List.of() : thoseReadable(session, List.copyOf(views));
    }

    static List<TableName> directlyOn(Session session, Collection<TableName> relations) {
        return neighbours(session, relations).stream()
                .filter(Neighbour::isView)
                .map(Neighbour::name)
                .toList();
    }

    private static List<Neighbour> neighbours(Session session, Collection<TableName> relations) {
        return Unreadable.list(
                session,
                QUERY,
                3,
                row -> new Neighbour(new TableName(row.getString(1), row.getString(2)), row.getBoolean(3)),
                relations.stream().map(TableName::schema).toList(),
                relations.stream().map(TableName::name).toList());
    }

    private static List<Shape> thoseReadable(Session session, List<TableName> views) {
        session.beginRepeatableRead();
        try {
            return ShapeReader.read(session, views);
        } catch (DuetException e) {
            if (e.problem() == Problem.UNAVAILABLE) {
                throw e;
            }
        } finally {
            session.rollback();
        }
        if (views.size() == 1) {
            return List.of();
        }
        return Lists.partition(views, (views.size() + 1) / 2).stream()
                .flatMap(half -> thoseReadable(session, half).stream())
                .toList();
    }
}
