package duet.warehouse.site;

import duet.model.Request;
import duet.model.TableName;
import duet.warehouse.Cells;
import duet.warehouse.Session;
import duet.warehouse.dialect.Phrase;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The queue in the primary. */
public final class RequestQueue {
    /** The run of requests for tables that nobody named. They are no sign that ETL has finished with a table. */
    public static final String UNATTENDED = "duet (unattended)";

    /** That of the requests for tables that were seen to have changed. */
    public static final String WATCHED = UNATTENDED + " watch";

    private static final String FOR_ARCHIVE = UNATTENDED + " for archive ";
    private static final int PAGE = 2000;

    private RequestQueue() {}

    /** The one destination of a run's requests, if Duet made them to complete an archive. */
    public static Optional<String> archiveOf(@Nullable String run) {
        return Optional.ofNullable(run)
                .filter(name -> name.startsWith(FOR_ARCHIVE))
                .map(name -> name.substring(FOR_ARCHIVE.length()));
    }

    public static String runFor(String archive) {
        return FOR_ARCHIVE + archive;
    }

    public static boolean isUnattended(@Nullable String run) {
        return run != null && run.startsWith(UNATTENDED);
    }

    /** Enqueues each table for one archive alone. */
    public static void addForArchive(
            Session session, String archive, Collection<TableName> copies, Collection<TableName> drops) {
        session.update("""
                insert into duet.queue (table_name, kind, run, priority, enqueued_at)
                select name, kind, ?, ?, now() from (
                    select unnest(?::text[]) as name, 'copy'::text as kind union all select unnest(?::text[]), 'drop') wanted""", runFor(archive), Request.LOW_PRIORITY, copies, drops);
    }

    /** The names, as they are spelled there, of the requests that will reach an archive or have reached it. */
    public static Set<String> boundFor(Session session, String archive) {
        return Set.copyOf(session.list(
                "select distinct table_name from duet.queue where run is null or run = ? or strpos(run, ?) <> 1",
                row -> row.getString(1),
                runFor(archive),
                FOR_ARCHIVE));
    }

    /** Changes whenever a request or a signal comes or goes, and costs far less than reading them. */
    public static String digest(Session session) {
        return session.one(
                "select concat(count(*), ':', sum(uuid_hash(id))) from (select id from duet.queue union all select id from duet.signals) known",
                row -> row.getString(1));
    }

    /** Hands over every committed request, a page at a time, since no order of ids or times would tell which are new. There is at least one page, and each comes with the signals of the same moment. Returns the digest of just these. */
    public static String read(Session session, BiConsumer<List<Request>, Signals> pages) {
        session.execute("""
                begin isolation level repeatable read;
                declare requests no scroll cursor for
                select id, array_agg(table_name), bool_and(kind = 'drop'), max(run), coalesce(max(requested_by), ''),
                       max(enqueued_at), max(priority), bool_or(full_copy)
                from duet.queue group by id order by 6""");
        Signals signals = Signals.read(session);
        List<Request> page;
        do {
            page = session.list(
                    "fetch " + PAGE + " from requests",
                    row -> new Request(
                            row.getObject(1, UUID.class),
                            List.of((String[]) row.getArray(2).getArray()),
                            row.getBoolean(3),
                            row.getString(4),
                            row.getString(5),
                            Cells.instant(row, 6),
                            row.getInt(7),
                            row.getBoolean(8)));
            pages.accept(page, signals);
        } while (page.size() == PAGE);
        String digest = digest(session);
        session.commit();
        return digest;
    }

    /** Enqueues each list of tables as one request, all in one statement. */
    public static List<UUID> add(
            Session session, List<List<TableName>> requests, String run, int priority, boolean full) {
        List<UUID> ids = new ArrayList<>();
        List<UUID> idOfRow = new ArrayList<>();
        for (List<TableName> tables : requests) {
            UUID id = UUID.randomUUID();
            ids.add(id);
            idOfRow.addAll(Collections.nCopies(tables.size(), id));
        }
        session.update("""
                insert into duet.queue (id, table_name, run, priority, full_copy, enqueued_at)
                select unnest(?::uuid[]), unnest(?::text[]), ?, ?, ?, now()""", idOfRow, requests.stream().flatMap(List::stream).toList(), run, priority, full);
        return ids;
    }

    public static UUID addDrop(Session session, TableName table, String run) {
        return session.one("select duet.enqueue_drop(?, ?)", row -> row.getObject(1, UUID.class), table.sql(), run);
    }

    public static List<UUID> ids(Session session) {
        return session.list("select distinct id from duet.queue", row -> row.getObject(1, UUID.class));
    }

    /** Gives every request an id of this epoch's, under which no state has heard of it. Its runs have ended with their epoch. */
    public static void renumber(Session session, long epoch) {
        session.update("update duet.queue set id = md5(id::text || ?)::uuid", Long.toString(epoch));
        session.execute("delete from duet.signals");
    }

    public static void clear(Session session) {
        session.execute("delete from duet.queue; delete from duet.signals");
    }

    /** Returns false, at once, while Greenplum has an ETL transaction open on the queue. */
    public static boolean prune(Session session, Collection<UUID> requests) {
        return session.unlessBusy(() -> session.one("select duet.prune(?::uuid[])", row -> true, requests));
    }

    /** Greenplum has no autovacuum for it. */
    public static void vacuum(Session session) {
        session.unlessBusy(() -> session.execute("vacuum duet.queue"));
        session.unlessBusy(() -> session.execute("vacuum duet.signals"));
    }

    /** Those of the tables that ETL or an operator has enqueued since they were last truncated or replaced. */
    public static Set<TableName> vouchedFor(Session session, Collection<TableName> tables) {
        // Each segment has its own files, so a row is compared on the segment that wrote it.
        return Set.copyOf(session.list(
                """
                select table_name from duet.queue where table_name in (
                    select quote_ident(s) || '.' || quote_ident(t) from (select unnest(?::text[]) s, unnest(?::text[]) t) names)
                group by table_name
                having bool_or(coalesce(strpos(run, ?), 0) <> 1 and storage = duet.storage_of(to_regclass(%s)))""".formatted(session.sql(Phrase.REGCLASS_ARGUMENT, "table_name")),
                row -> TableName.parse(row.getString(1)),
                tables.stream().map(TableName::schema).toList(),
                tables.stream().map(TableName::name).toList(),
                UNATTENDED));
    }
}
