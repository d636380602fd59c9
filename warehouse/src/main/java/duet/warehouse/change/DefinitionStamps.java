package duet.warehouse.change;

import duet.warehouse.Session;
import java.util.HashMap;
import java.util.Map;

/** A number for each relation that changes with its catalog rows. They are read again only if the server has counted writes to some. */
final class DefinitionStamps {
    private static final String WRITES = """
        select sum(pg_stat_get_tuples_inserted(c) + pg_stat_get_tuples_updated(c) + pg_stat_get_tuples_deleted(c))
        from unnest('{pg_attribute, pg_attrdef, pg_constraint, pg_index, pg_trigger, pg_rewrite, pg_description, pg_enum}'::regclass[]) c""";

    /** A column of a user's type counts as changed with any enum or composite type. */
    private static final String STAMPS = """
        with types as (select coalesce(sum(hashtext(written::text)), 0) as stamp from (
            select xmin as written from pg_enum
            union all select a.xmin from pg_attribute a where attrelid = any (array(select oid from pg_class where relkind = 'c'))) t)
        select relation, sum(hashtext(written::text)::bigint + more) from (
            select attrelid, xmin, case when atttypid >= 16384 then (select stamp from types) else 0 end from pg_attribute where attnum > 0
            union all select adrelid, xmin, 0 from pg_attrdef
            union all select conrelid, xmin, 0 from pg_constraint
            union all select indrelid, xmin, 0 from pg_index
            union all select tgrelid, xmin, 0 from pg_trigger
            union all select ev_class, xmin, 0 from pg_rewrite
            union all select objoid, xmin, 0 from pg_description where classoid = 'pg_class'::regclass) r (relation, written, more)
        where relation >= 16384 group by 1""";

    private long writes = -1;
    private Map<Long, Long> stamps = Map.of();

    /** Returns whether any may have changed. */
    boolean refresh(Session session) {
        long now = session.one(WRITES, row -> row.getLong(1));
        if (now == writes) {
            return false;
        }
        Map<Long, Long> read = new HashMap<>();
        session.forEach(STAMPS, row -> read.put(row.getLong(1), row.getLong(2)));
        stamps = read;
        writes = now;
        return true;
    }

    long of(long relation) {
        return stamps.getOrDefault(relation, 0L);
    }
}
