package duet.warehouse.change;

import duet.model.Json;
import duet.warehouse.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Notices when the same stored bytes start to print differently, as after an enum label or a composite is altered. */
final class TypeStamps {
    private static final long FIRST_USER_OID = 16_384;
    // Types that print the names of other objects: aclitem and the reg* family, with their arrays.
    private static final Set<Long> NAMING = Set.of(
            24L, 1008L, 1033L, 1034L, 2202L, 2203L, 2204L, 2205L, 2206L, 2207L, 2208L, 2209L, 2210L, 2211L, 3734L,
            3735L, 3769L, 3770L, 4089L, 4090L, 4096L, 4097L, 4191L, 4192L);
    private static final String QUERY = """
            select array(select enumlabel from pg_enum where enumtypid = t.oid order by enumsortorder)::text
                       || array(select attnum from pg_attribute where attrelid = t.typrelid and attnum > 0 and not attisdropped order by 1)::text,
                   (array[t.typelem, t.typbasetype]
                       || array(select atttypid from pg_attribute where attrelid = t.typrelid and attnum > 0 order by attnum)
                       || array(select rngsubtype from pg_range r where t.oid in (r.rngtypid %s)))::bigint[]
            from pg_type t where t.oid = ?::bigint::oid""";

    private final Session session;
    private final Map<Long, Optional<String>> known = new HashMap<>();

    TypeStamps(Session session) {
        this.session = session;
    }

    /** Empty if nothing can vouch for one of the types. */
    Optional<String> of(List<Long> types) {
        StringBuilder stamp = new StringBuilder();
        for (long type : types) {
            Optional<String> own = of(type);
            if (own.isEmpty()) {
                return own;
            }
            stamp.append(own.get());
        }
        return Optional.of(stamp.toString());
    }

    private Optional<String> of(long type) {
        if (type < FIRST_USER_OID) {
            return NAMING.contains(type) ? Optional.empty() : Optional.of("");
        }
        Optional<String> stamp = known.get(type);
        if (stamp == null) {
            Map.Entry<String, List<Long>> definition = session.one(
                    QUERY.formatted(session.server().atLeast(14) ? ", r.rngmultitypid" : ""),
                    row -> Map.entry(
                            row.getString(1), List.of((Long[]) row.getArray(2).getArray())),
                    type);
            stamp = of(definition.getValue()).map(inner -> Json.digest(List.of(definition, inner)));
            known.put(type, stamp);
        }
        return stamp;
    }
}
