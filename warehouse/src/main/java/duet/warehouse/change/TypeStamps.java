package duet.warehouse.change;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import duet.model.Json;
import duet.warehouse.Session;
import duet.warehouse.dialect.Phrase;
import duet.warehouse.shape.SqlText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes columns' types, through all the types that those are made of. */
public final class TypeStamps {
    private static final long FIRST_USER_OID = 16_384;
    // Types that print the names of other objects: aclitem and the reg* family, with their arrays.
    private static final Set<Long> NAMING = Set.of(
            24L, 1008L, 1033L, 1034L, 2202L, 2203L, 2204L, 2205L, 2206L, 2207L, 2208L, 2209L, 2210L, 2211L, 3734L,
            3735L, 3769L, 3770L, 4089L, 4090L, 4096L, 4097L, 4191L, 4192L);
    private static final String QUERY = """
            select array(select enumlabel from pg_enum where enumtypid = t.oid order by enumsortorder)::text
                       || array(select attnum from pg_attribute where attrelid = t.typrelid and attnum > 0 and not attisdropped order by 1)::text,
                   concat(case when t.typtype = 'd' then format_type(t.typbasetype, t.typtypmod) end,
                          (select string_agg(quote_ident(attname) || ' ' || format_type(atttypid, atttypmod), ', ' order by attnum)
                           from pg_attribute where attrelid = t.typrelid and attnum > 0 and not attisdropped),
                          (select format_type(rngsubtype, null) from pg_range where rngtypid = t.oid)),
                   (array[t.typelem, t.typbasetype]
                       || array(select atttypid from pg_attribute where attrelid = t.typrelid and attnum > 0 order by attnum)
                       || array(select rngsubtype from pg_range r where t.oid in (%s)))::bigint[]
            from pg_type t where t.oid = ?::bigint::oid""";

    private final Session session;
    private final Map<Long, Type> known = new HashMap<>();

    private record Type(String printing, String makeUp, List<Long> parts) {}

    public TypeStamps(Session session) {
        this.session = session;
    }

    /**
     * Equal on two sites if both read the same text as the same values. With other attributes or another base type, a
     * load would succeed and store something else. An enum that lacks a label says so itself.
     */
    public @Nullable String makeUpOf(Physical table) {
        List<String> makeUp = closure(table.types())
                .filter(type -> type >= FIRST_USER_OID)
                .map(type -> SqlText.comparable(describe(type).makeUp()))
                .filter(text -> !text.isEmpty())
                .toList();
        return makeUp.isEmpty() ? null : Json.digest(makeUp).substring(0, 16);
    }

    /** Changes when the same stored bytes start to print differently. Empty if nothing can vouch for one of the types. */
    Optional<String> of(List<Long> types) {
        return closure(types).anyMatch(NAMING::contains)
                ? Optional.empty()
                : Optional.of(closure(types)
                        .filter(type -> type >= FIRST_USER_OID)
                        .map(type -> describe(type).printing() + describe(type).parts())
                        .collect(joining()));
    }

    private Stream<Long> closure(List<Long> types) {
        return Streams.stream(Traverser.<Long>forGraph(type ->
                        type < FIRST_USER_OID ? List.of() : describe(type).parts())
                .depthFirstPreOrder(types));
    }

    private Type describe(long oid) {
        return known.computeIfAbsent(
                oid,
                type -> session.one(
                        QUERY.formatted(session.sql(Phrase.RANGE_TYPES)),
                        row -> new Type(row.getString(1), row.getString(2), List.of((Long[])
                                row.getArray(3).getArray())),
                        type));
    }
}
