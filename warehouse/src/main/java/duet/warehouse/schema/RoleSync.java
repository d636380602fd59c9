package duet.warehouse.schema;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import duet.warehouse.Session;
import duet.warehouse.Unreadable;
import duet.warehouse.dialect.Phrase;
import duet.warehouse.site.Carried;
import duet.warehouse.site.WithheldLogins;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;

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

    private static final Pattern LOGIN = Pattern.compile(" LOGIN(?=( [A-Z]+)*$)");

    private final SchemaSource primary;
    private final SchemaSite standby;
    private final StandbyWriter writer;
    private final FactSync facts;
    private final Departures departures;
    private final Set<String> onPrimary = new HashSet<>();
    private final Map<String, Boolean> hasRights = new HashMap<>();
    private final Set<String> departed = new TreeSet<>();
    private final Set<String> withheld = new HashSet<>();

    RoleSync(SchemaSource primary, SchemaSite standby, StandbyWriter writer, FactSync facts, Departures departures) {
        this.primary = primary;
        this.standby = standby;
        this.writer = writer;
        this.facts = facts;
        this.departures = departures;
    }

    void run(SyncOptions.Occasion occasion) {
        if (!standby.isHome()) {
            runBesideHome();
            return;
        }
        List<Fact> globals = primary.globals();
        if (occasion == SyncOptions.Occasion.SEED) {
            Set<String> exempt = WithheldLogins.exempt(standby.session());
            globals.stream()
                    .filter(fact -> givesLogin(fact) && !exempt.contains(fact.object()))
                    .forEach(fact -> withheld.add(fact.object()));
            writer.remember(() -> WithheldLogins.add(standby.session(), withheld));
        } else {
            withheld.addAll(WithheldLogins.of(standby.session()));
        }
        writer.untilSettled(
                () -> facts.run(Lists.transform(globals, this::withoutWithheldLogin), Globals.read(standby)));
        if (occasion == SyncOptions.Occasion.SEED) {
            endSessionsOf(withheld);
        }
        globals.stream().filter(fact -> fact.aspect().isEmpty()).forEach(fact -> onPrimary.add(fact.object()));
        facts.run(Catalog.ROLES);
    }

    /** A further database has only its own settings. A role that its tables need is made at once, with no rights until the home's sync. */
    private void runBesideHome() {
        Set<String> present = Catalog.subjects(standby.session());
        writer.apply(primary.subjects().stream()
                .filter(subject ->
                        subject.startsWith(ROLE) && !subject.matches(ROLE + "\"?pg_.*") && !present.contains(subject))
                .sorted()
                .map(role -> Change.of(role, "create", standby.session(), List.of(List.of("create " + role))))
                .toList());
        Predicate<Fact> own = fact -> fact.set().contains(Catalog.THIS_DATABASE);
        facts.run(
                primary.facts(Catalog.ROLES).stream().filter(own).toList(),
                Catalog.ROLES.facts(standby.session()).stream().filter(own).toList());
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
        if (!standby.isHome()) {
            return;
        }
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
            endSessionsOf(departed);
        }
    }

    /** Comes when all else about them is as the primary has it. */
    void admitWithheld() {
        if (!withheld.isEmpty()) {
            facts.run(primary.globals(), Globals.read(standby));
            writer.remember(() -> WithheldLogins.forget(standby.session(), withheld));
        }
    }

    /** After the commit, so that none can log in again. */
    private void endSessionsOf(Set<String> roles) {
        writer.remember(() -> standby.session()
                .forEach(
                        "select pg_terminate_backend(pid) from pg_stat_activity where '" + ROLE
                                + "' || quote_ident(usename) = any (?::text[])",
                        row -> {},
                        roles));
    }

    private static boolean givesLogin(Fact fact) {
        return fact.aspect().equals(Globals.ATTRIBUTES)
                && LOGIN.matcher(fact.set()).find();
    }

    private Fact withoutWithheldLogin(Fact fact) {
        return withheld.contains(fact.object()) && givesLogin(fact)
                ? new Fact(
                        fact.subject(),
                        fact.object(),
                        fact.aspect(),
                        LOGIN.matcher(fact.set()).replaceFirst(" NOLOGIN"),
                        fact.unset())
                : fact;
    }
}
