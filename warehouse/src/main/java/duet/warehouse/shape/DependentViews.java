package duet.warehouse.shape;

import com.google.common.collect.Lists;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.shape.Shape;
import duet.warehouse.Session;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Finds the views that a standby must define anew if it has to rebuild some tables. */
public final class DependentViews {
    private static final String QUERY = """
            select distinct %s as name
            from (select unnest(array(
                      select (select ev_class from pg_rewrite where oid = d.objid and rulename = '_RETURN')
                      from pg_depend d
                      where d.refclassid = 'pg_class'::regclass and (d.classid = 'pg_rewrite'::regclass) is true
                        and d.refobjid = (select oid from pg_class where relname = w.name::name and relnamespace =
                                          (select oid from pg_namespace where nspname = w.schema::name)))) as oid
                  from unnest(?::text[], ?::text[]) w(schema, name)) v
            where (select relpersistence from pg_class where oid = v.oid) <> 't'
            """.formatted(Catalog.nameOf("v.oid"));

    private DependentViews() {}

    /**
     * Reads the views that depend on these tables, directly or not. The session must be in autocommit mode. A view
     * that cannot be read at once, because ETL has locked it or one of its tables, is left out.
     */
    public static List<Shape> read(Session session, Collection<TableName> tables) {
        Set<TableName> views = new TreeSet<>();
        Collection<TableName> level = tables;
        while (!level.isEmpty()) {
            level = directlyOn(session, level).stream()
                    .filter(view -> !views.contains(view))
                    .toList();
            views.addAll(level);
        }
        views.removeAll(Set.copyOf(tables));
        return views.isEmpty() ? List.of() : thoseReadable(session, List.copyOf(views));
    }

    static List<TableName> directlyOn(Session session, Collection<TableName> relations) {
        return session.list(
                QUERY,
                row -> Catalog.name(row, "name").orElseThrow(),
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
