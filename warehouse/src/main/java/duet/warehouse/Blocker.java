package duet.warehouse;

import com.google.common.base.Strings;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.TableName;
import duet.warehouse.dialect.Phrase;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;

/** Somebody else's session that holds a lock on a table. Its query is left out, since it may hold values. */
public record Blocker(TableName table, long pid, String user, String application) {
    private static final String QUERY = """
            select n.nspname, c.relname, a.pid, a.usename, a.application_name
            from pg_locks l
            join pg_stat_activity a on a.pid = l.pid
            join pg_class c on c.oid = l.relation
            join pg_namespace n on n.oid = c.relnamespace
            where l.granted and l.locktype = 'relation' and a.datname = current_database() and a.pid <> pg_backend_pid()
              and l.mode like ? and c.relname = any (?::name[]) and %s
            order by a.xact_start""";

    /**
     * Finds them, the oldest transaction first.
     *
     * @param owners each relation to look at, with the table that it is part of
     * @param exclusiveOnly whether to list only those that keep readers out
     */
    public static List<Blocker> find(Session session, Map<TableName, TableName> owners, boolean exclusiveOnly) {
        List<Blocker> blockers = new ArrayList<>();
        session.forEach(
                QUERY.formatted(session.sql(Phrase.IS_COORDINATORS_LOCK)),
                row -> {
                    TableName table = owners.get(new TableName(row.getString(1), row.getString(2)));
                    if (table != null) {
                        blockers.add(new Blocker(
                                table,
                                row.getLong(3),
                                Strings.nullToEmpty(row.getString(4)),
                                Strings.nullToEmpty(row.getString(5))));
                    }
                },
                exclusiveOnly ? "AccessExclusiveLock" : "%",
                owners.keySet().stream().map(TableName::name).toList());
        return blockers;
    }

    /** For one that has kept its table from loading for too long. */
    public void end(Session session) {
        LoggerFactory.getLogger(Blocker.class)
                .warn("{}: ending {} on {}, which has kept it from loading for too long", table, this, session.label());
        session.one("select pg_terminate_backend(?::int)", row -> true, pid);
    }

    public DuetException error(String site) {
        return Problem.BUSY.error(table, "locked on " + site + " by " + this);
    }

    @Override
    public String toString() {
        return "session " + pid + " of " + user + (application.isEmpty() ? "" : " (" + application + ")");
    }
}
