package duet.warehouse.shape;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.TableName;
import duet.warehouse.Session;
import duet.warehouse.dialect.Phrase;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Everything that CASCADE would take along with some relations and indexes, found as the server finds it. */
final class Dependents {
    private static final String QUERY = """
            select d.*, %s as host, %s as root, (select relkind from pg_class where oid = d.host_oid) as host_kind
            from (select classid, objid, objsubid, deptype, classid::regclass::text as catalog,
                      classid = 'pg_rewrite'::regclass
                          and (select rulename from pg_rewrite where oid = objid) = '_RETURN' as is_query,
                      case classid
                          when 'pg_class'::regclass then
                              coalesce((select indrelid from pg_index where indexrelid = objid), objid)
                          when 'pg_rewrite'::regclass then (select ev_class from pg_rewrite where oid = objid)
                          when 'pg_constraint'::regclass then (select conrelid from pg_constraint where oid = objid)
                          when 'pg_trigger'::regclass then (select tgrelid from pg_trigger where oid = objid)
                          when 'pg_attrdef'::regclass then (select adrelid from pg_attrdef where oid = objid)
                          %s
                      end as host_oid
                  from unnest(?::oid[], ?::oid[]) r(catalog, object),
                      lateral (select * from pg_depend where refclassid = r.catalog and refobjid = r.object offset 0) e
                  offset 0) d
            """;
    private static final long PG_CLASS = 1259;

    /** Views and materialized views, nearest first. */
    final Set<TableName> views = new LinkedHashSet<>();

    final Set<Long> functions = new LinkedHashSet<>();
    /** Rows of pg_publication_rel. */
    final Set<Long> memberships = new LinkedHashSet<>();
    /** Inheritance children, which must be unlinked first. */
    final Set<TableName> children = new TreeSet<>();
    /** The roots of all shapes that lose a feature or a link. */
    final Set<TableName> roots = new TreeSet<>();

    private final Session session;
    private final Set<TableName> doomed;
    private final Set<Address> seen = new HashSet<>();
    private final List<Address> frontier = new ArrayList<>();

    private record Address(long catalog, long object) {}

    private Dependents(Session session, Set<TableName> doomed) {
        this.session = session;
        this.doomed = doomed;
    }

    /** Refuses if something would go that could not be brought back. */
    static Dependents of(Session session, Set<TableName> doomed, Collection<TableName> indexes) {
        Dependents dependents = new Dependents(session, doomed);
        if (doomed.isEmpty() && indexes.isEmpty()) {
            return dependents;
        }
        return Catalog.byIndex(session, () -> dependents.search(indexes));
    }

    boolean sameAs(Dependents other) {
        return views.equals(other.views) && functions.equals(other.functions) && roots.equals(other.roots);
    }

    private Dependents search(Collection<TableName> indexes) {
        List<Long> oids = Occupant.of(session, Sets.union(doomed, Set.copyOf(indexes))).stream()
                .map(Occupant::oid)
                .toList();
        oids.forEach(oid -> visit(PG_CLASS, oid));
        // A view that groups by a primary key depends on the constraint, not on its index.
        session.forEach(
                "select refclassid, refobjid from pg_depend where classid = 'pg_class'::regclass"
                        + " and objid = any (?::oid[]) and (refclassid = 'pg_constraint'::regclass) is true and deptype = 'i'",
                row -> visit(row.getLong(1), row.getLong(2)),
                Catalog.oids(oids));
        String query = QUERY.formatted(
                Catalog.nameOf("d.host_oid"),
                Catalog.nameOf(session.sql(Phrase.ROOT_OF, "d.host_oid")),
                session.sql(Phrase.TABLE_OF_POLICY));
        while (!frontier.isEmpty()) {
            String catalogs = Catalog.oids(Lists.transform(frontier, Address::catalog));
            String objects = Catalog.oids(Lists.transform(frontier, Address::object));
            frontier.clear();
            session.forEach(query, this::classify, catalogs, objects);
        }
        roots.removeAll(views);
        return this;
    }

    private void classify(ResultSet row) throws SQLException {
        TableName host = Catalog.name(row, "host").orElse(null);
        if (host == null) {
            classifyLoose(row);
        } else if (doomed.contains(host) || classifyHosted(row, host)) {
            visit(row.getLong("classid"), row.getLong("objid"));
        }
    }

    /** Something that is not part of a relation. */
    private void classifyLoose(ResultSet row) throws SQLException {
        if (row.getString("catalog").equals("pg_proc")) {
            functions.add(row.getLong("objid"));
        } else if (row.getString("catalog").equals("pg_publication_rel")) {
            memberships.add(row.getLong("objid"));
        } else if (row.getString("deptype").equals("n")) {
            throw refusal(row);
        }
        visit(row.getLong("classid"), row.getLong("objid"));
    }

    /** Another relation, or a part of one. Returns whether it goes. */
    private boolean classifyHosted(ResultSet row, TableName host) throws SQLException {
        String kind = row.getString("host_kind");
        boolean itself = row.getLong("classid") == PG_CLASS && row.getLong("objid") == row.getLong("host_oid");
        if (row.getBoolean("is_query") || (itself && "vm".contains(kind))) {
            views.add(host);
            visit(PG_CLASS, row.getLong("host_oid"));
            return true;
        }
        if (itself && row.getInt("objsubid") > 0) {
            throw refusal(row);
        }
        // Sequences are disowned first. TOAST tables, the heap inside a bitmap index and the like simply go with their
        // table.
        if (!"rpfvm".contains(kind) || (itself && row.getString("deptype").equals("i"))) {
            return false;
        }
        roots.add(Catalog.name(row, "root").orElseThrow());
        if (itself) {
            children.add(host);
        }
        return !itself;
    }

    private void visit(long catalog, long object) {
        Address address = new Address(catalog, object);
        if (seen.add(address)) {
            frontier.add(address);
        }
    }

    private DuetException refusal(ResultSet row) throws SQLException {
        String object = session.one(
                "select pg_describe_object(?::oid, ?::oid, ?)",
                described -> described.getString(1),
                row.getLong("classid"),
                row.getLong("objid"),
                row.getInt("objsubid"));
        return Problem.REFUSED.error("it must be dropped or rebuilt on the standby, but " + object
                + " depends on it there and would be lost. Drop that on the standby, and enqueue the table again.");
    }
}
