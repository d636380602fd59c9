package duet.warehouse.shape;

import duet.model.Sql;
import duet.warehouse.Session;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;

/** The server runs a domain's checks even to parse a constant, with the session's rights, and a built-in function can run any SQL. */
public final class DomainChecks {
    private DomainChecks() {}

    /** Runs work with those of these constraints switched off that do more than compare values. */
    public static <T> T without(Session session, Collection<Long> constraints, Supplier<T> work) {
        List<Long> fickle = constraints.isEmpty()
                ? List.of()
                : session.list(
                        "select oid from pg_constraint where oid = any (?::oid[]) and contypid <> 0 and contype = 'c' and "
                                + Restraints.FICKLE.formatted("conbin"),
                        row -> row.getLong(1),
                        constraints);
        if (fickle.isEmpty()) {
            return work.get();
        }
        Standby standby = Standby.of(session);
        String update = "update pg_constraint set contype = '%s' where oid = any ('" + Catalog.oids(fickle) + "')";
        session.runUsersCode(standby.patch(update.formatted("x")), false, row -> {});
        T result = work.get();
        session.runUsersCode(standby.patch(update.formatted("c")), true, row -> {});
        return result;
    }

    /** Adds a check that the primary has validated, without running it. */
    public static String trusting(Session session, String addition, String domain, String quotedName) {
        return addition.endsWith(" NOT VALID")
                ? addition
                : addition + " NOT VALID;\n"
                        + Standby.of(session)
                                .patch("update pg_constraint set convalidated = true where contypid = "
                                        + Sql.literal(domain) + "::regtype and quote_ident(conname) = "
                                        + Sql.literal(quotedName));
    }
}
