package duet.warehouse.shape;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import duet.model.Json;
import duet.model.TableName;
import duet.model.shape.Grant;
import duet.warehouse.Cells;
import duet.warehouse.Session;
import duet.warehouse.Unreadable;
import duet.warehouse.UserTables;
import duet.warehouse.dialect.Phrase;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One site's {@link Access} of all relations, in 256 buckets by name. A bucket's stamp tells whether it need be read again,
 * so a quiet catalog costs one scan and few bytes. Nothing here locks a user's table.
 */
public final class AccessRows {
    private static final String BUCKET = "left(md5(nspname || '.' || relname), 2)";

    private static final String RELATIONS = """
             from pg_class c join pg_namespace n on n.oid = relnamespace
            where relkind in ('r', 'p', 'v', 'm', 'f', 'S') and c.oid >= 16384
              and nspname !~ %s""".formatted(UserTables.RESERVED_SCHEMAS);

    private static final String STAMPS = "select " + BUCKET
            + ", sum(('x' || left(md5(concat_ws(' ', c.oid, nspname, relname, relowner, relacl, %s)), 15))::bit(60)::bigint)"
            + RELATIONS + " group by 1";

    private static final String COLUMNS = "select c.oid, " + BUCKET + ", attname, " + Acl.flatten("attacl") + " as acl"
            + " from pg_attribute a join pg_class c on c.oid = attrelid join pg_namespace n on n.oid = relnamespace"
            + " where attacl is not null and not attisdropped and attrelid >= 16384 order by attrelid, attnum";

    private static final String DETAILS =
            "select nspname, relname, c.oid, " + BUCKET + ", relkind, pg_get_userbyid(relowner), relacl is not null, "
                    + "%s, %s, case when relkind <> 'r' then (select count(*) > 0 from pg_depend where classid = 'pg_class'::regclass and objid = c.oid"
                    + " and (deptype = 'e' or relkind = 'S' and deptype in ('a', 'i'))) end, array_to_string("
                    + Acl.flatten("relacl") + ", chr(1), '')"
                    + RELATIONS + " and " + BUCKET + " = any (?::text[])";

    private final Session session;
    private final ListMultimap<Long, Grant> ofColumns = ArrayListMultimap.create();
    private final Map<String, String> stamps = new HashMap<>();

    /**
     * One relation.
     *
     * @param depth how far below its root it is. What is granted on a Greenplum 6 table is granted on its partitions
     * @param secured whether it has row security or policies
     * @param dependent whether it comes and goes with a table or an extension
     */
    public record Row(
            TableName name, String bucket, char kind, int depth, boolean secured, boolean dependent, Access access) {
        public boolean isTable() {
            return kind != 'v' && kind != 'S';
        }

        public String object() {
            return (isTable() ? "table " : kind == 'v' ? "view " : "sequence ") + name;
        }
    }

    public AccessRows(Session session) {
        this.session = session;
        session.forEach(
                STAMPS.formatted(session.sql(Phrase.SECURITY_STAMP)),
                row -> stamps.put(row.getString(1), row.getString(2)));
        session.forEach(COLUMNS, row -> {
            List<Grant> grants = Acl.grants(row.getString(3), Cells.texts(row, "acl"));
            ofColumns.putAll(row.getLong(1), grants);
            stamps.merge(
                    row.getString(2),
                    Json.digest(List.of(row.getLong(1), grants)),
                    (one, other) -> Json.digest(one + other));
        });
    }

    public Map<String, String> stamps() {
        return stamps;
    }

    public Map<TableName, Row> in(Collection<String> buckets) {
        String query = DETAILS.formatted(session.sql(Phrase.PARTITION_DEPTH), session.sql(Phrase.IS_SECURED));
        return Maps.uniqueIndex(Unreadable.list(session, query, 11, this::row, buckets), Row::name);
    }

    private Row row(ResultSet row) throws SQLException {
        String acl = row.getString(11);
        List<Grant> grants = new ArrayList<>(Acl.grants(
                null,
                acl == null
                        ? List.of()
                        : Splitter.on('\1')
                                .splitToStream(acl)
                                .map(Strings::emptyToNull)
                                .toList()));
        OwnersMaintenance.imply(session, row.getString(6), grants);
        grants.addAll(ofColumns.get(row.getLong(3)));
        return new Row(
                new TableName(row.getString(1), row.getString(2)),
                row.getString(4),
                row.getString(5).charAt(0),
                row.getInt(8),
                row.getBoolean(9),
                row.getBoolean(10),
                new Access(row.getString(6), row.getBoolean(7), grants));
    }
}
