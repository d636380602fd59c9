package duet.warehouse.schema;

import com.google.common.collect.Sets;
import duet.warehouse.Session;
import duet.warehouse.Unreadable;
import duet.warehouse.dialect.Phrase;
import duet.warehouse.site.Carried;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Carries roles, and takes all rights from those that the primary has dropped. */
final class RoleSync {
    private static final String ROLE = "role ";

    // Dropping a group of Duet's own role could change which line of pg_hba.conf lets it in.
    private static final String ROLES = """
            with recursive own (id) as (
                select oid from pg_roles where rolname = session_user union all select roleid from pg_auth_members, own where member = id)
            select 'role ' || quote_ident(rolname), oid in (select id from own) or oid = 10,
                rolcanlogin or rolsuper or rolcreaterole or rolcreatedb or rolreplication or %s
            from pg_roles where rolname !~ '^pg_'""";

    private final SchemaSource primary;
    private final SchemaSite standby;
    private final StandbyWriter writer;
    private final FactSync facts;
    private final Departures departures;
    private final Set<String> onPrimary = new HashSet<>();
    private final Map<String, Boolean> hasRights = new HashMap<>();
    private final Set<String> departed = new TreeSet<>();

    RoleSync(SchemaSource primary, SchemaSite standby, StandbyWriter writer, FactSync facts, Departures departures) {
        this.primary = primary;
        this.standby = standby;
        this.writer = writer;
        this.facts = facts;
        this.departures = departures;
    }

    void run() {
        List<Fact> globals = primary.globals();
        writer.untilSettled(() -> facts.run(globals, Globals.read(standby)));
        globals.stream().filter(fact -> fact.aspect().isEmpty()).forEach(fact -> onPrimary.add(fact.object()));
        facts.run(Catalog.ROLES);
    }

    /** Comes last, when their grants are gone. One that still owns something stays, without rights. */
    void dropDeparted() {
        // One that had no rights left has been tried before, and a dry run cannot tell whether it would go now.
        writer.applyOrKeep(departed.stream()
                .filter(role -> !writer.isDryRun() || hasRights.getOrDefault(role, false))
                .map(role -> departures.drop(Carried.Kind.ROLE, role, () -> drop(role)))
                .toList());
    }

    /** Tables that the primary has dropped or renamed may still have its grants. */
    private void drop(String role) {
        Session session = standby.session();
        String name = role.substring(ROLE.length());
        if (session.list(
                        "select from pg_shdepend where deptype = 'o' and refobjid = (select oid from pg_roles where quote_ident(rolname) = ?) limit 1",
                        row -> true,
                        name)
                .isEmpty()) {
            session.execute("drop owned by " + name);
        }
        session.execute("drop " + role);
    }

    void disableDeparted() {
        Session session = standby.session();

        Unreadable.list(
                        session,
                        ROLES.formatted(session.sql(Phrase.BYPASSES_ROW_SECURITY)),
                        3,
                        row -> Map.entry(row.getString(1), List.of(row.getBoolean(2), row.getBoolean(3))))
                .stream()
                .filter(role -> !role.getValue().get(0))
                .forEach(role -> hasRights.put(role.getKey(), role.getValue().get(1)));
        Set<String> roles = hasRights.keySet();
        Set<String> vacant = departures
                .observe(
                        Carried.Kind.ROLE,
                        Sets.intersection(roles, onPrimary),
                        Sets.difference(roles, onPrimary),
                        Set.of())
                .keySet();
        if (departures.isHeld() && SchemaSync.isLargeShare(vacant.size(), roles.size())) {
            return;
        }
        departed.addAll(vacant);
        facts.strip(departed);
        writer.apply(departed.stream()
                .filter(role -> hasRights.getOrDefault(role, false))
                .map(role -> Change.of(
                        role,
                        "remove login and attributes",
                        session,
                        List.of(List.of("alter " + role
                                + " nologin nosuperuser nocreaterole nocreatedb noreplication password null"
                                + session.sql(Phrase.NO_BYPASS)))))
                .toList());
        if (!departed.isEmpty()) {
            facts.run(Catalog.ROLES);
            // After the commit, so that none can log in again.
            writer.remember(() -> session.forEach(
                    "select pg_terminate_backend(pid) from pg_stat_activity where '" + ROLE
                            + "' || quote_ident(usename) = any (?::text[])",
                    row -> {},
                    departed));
        }
    }
}
