package duet.restore;

import com.google.common.collect.Lists;
import duet.model.Sql;
import duet.model.TableName;
import duet.warehouse.Session;
import java.util.ArrayList;
import java.util.List;

/** Triggers and rules that fire even in a replica's session. They are off while rows are replaced. */
final class InsistentTriggers {
    private static final String QUERY = """
            select tgrelid::regclass::text, 'trigger', tgname, tgenabled from pg_trigger
            where tgrelid = any (?::text[]::regclass[]::oid[]) and tgenabled in ('A', 'R')
            union all
            select ev_class::regclass::text, 'rule', rulename, ev_enabled from pg_rewrite
            where ev_class = any (?::text[]::regclass[]::oid[]) and ev_enabled in ('A', 'R')""";

    private InsistentTriggers() {}

    static void suspendDuring(Session session, List<TableName> tables, Runnable work) {
        List<String> names = Lists.transform(tables, TableName::sql);
        List<String> off = new ArrayList<>();
        List<String> on = new ArrayList<>();
        session.forEach(
                QUERY,
                row -> {
                    String table = "alter table only " + row.getString(1);
                    String object = row.getString(2) + " " + Sql.identifier(row.getString(3));
                    off.add(table + " disable " + object);
                    on.add(table + (row.getString(4).equals("A") ? " enable always " : " enable replica ") + object);
                },
                names,
                names);
        off.forEach(session::execute);
        work.run();
        on.forEach(session::execute);
    }
}
