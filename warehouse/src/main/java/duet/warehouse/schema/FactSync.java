package duet.warehouse.schema;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import duet.warehouse.Session;
import duet.warehouse.Unreadable;
import duet.warehouse.dialect.Capability;
import duet.warehouse.shape.Restraints;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Makes the standby's facts equal to the primary's, for the objects that both sites have. */
final class FactSync {
    private static final Pattern MEMBERSHIP_OPTIONS = Pattern.compile(" with admin (true|false), inherit ");

    private final SchemaSource primary;
    private final Session standby;
    private final StandbyWriter writer;
    private final OwnLogin ownLogin;
    private final BuiltInFunctions builtIns;
    private final String database;
    private final Set<String> departed = new HashSet<>();

    FactSync(SchemaSource primary, Session standby, StandbyWriter writer) {
        this.primary = primary;
        this.standby = standby;
        this.writer = writer;
        this.ownLogin = OwnLogin.of(standby);
        this.builtIns = new BuiltInFunctions(primary, standby);
        this.database = standby.one("select 'database ' || quote_ident(current_database())", row -> row.getString(1));
    }

    /** These are the primary's no more, so what is true of them is undone. */
    void strip(Set<String> roles) {
        departed.addAll(roles);
    }

    void run(Catalog query) {
        Runnable round = () -> run(builtIns.fitted(primary.facts(query)), query.facts(standby));
        if (query == Catalog.ROLES) {
            // A membership that was passed on needs its grantor's, and goes with it.
            writer.untilSettled(round);
        } else {
            round.run();
        }
    }

    void run(List<Fact> wantedFacts, List<Fact> presentFacts) {
        Map<List<String>, Fact> wanted = byKey(wantedFacts);
        Map<List<String>, Fact> present = byKey(presentFacts);
        Supplier<Set<String>> shared =
                Suppliers.memoize(() -> Sets.intersection(primary.subjects(), Catalog.subjects(standby)));
        // A dry run has not created the roles.
        Predicate<Fact> carried = fact -> (fact.subject().isEmpty() && !builtIns.isOfOneRelease(fact))
                || departed.contains(fact.subject())
                || shared.get().contains(fact.subject())
                || (writer.isDryRun() && fact.subject().startsWith("role ") && wanted.containsKey(fact.key()));
        writer.apply(
                Stream.concat(removals(wanted, present, carried).stream(), additions(wanted, present, carried).stream())
                        .toList());
    }

    /** In reverse, so that a privilege that was passed on goes before the one that it rests on. */
    private List<Change> removals(
            Map<List<String>, Fact> wanted, Map<List<String>, Fact> present, Predicate<Fact> carried) {
        List<Change> changes = new ArrayList<>();
        for (Fact old : Lists.reverse(
                List.copyOf(Maps.difference(present, wanted).entriesOnlyOnLeft().values()))) {
            if (old.aspect().isEmpty()) {
                writer.keep(old.object());
            } else if (old.unset() != null && carried.test(old)) {
                changes.add(change(old, "remove " + old.aspect(), Stream.of(old.unset())));
            }
        }
        return changes;
    }

    private List<Change> additions(
            Map<List<String>, Fact> wanted, Map<List<String>, Fact> present, Predicate<Fact> carried) {
        List<Change> changes = new ArrayList<>();
        for (Fact fact : wanted.values()) {
            Fact old = present.get(fact.key());
            boolean agreed =
                    old != null && (fact.aspect().isEmpty() || old.set().equals(fact.set()));
            Stream<String> undo = Stream.ofNullable(old == null ? null : old.unset());
            if (!agreed && Unreadable.marks(standby, List.of(fact.set()))) {
                writer.refuse(fact.object(), Unreadable.TEXT);
            } else if (!agreed && isBeyondTheStandby(fact)) {
                // The plain membership would give more than the primary's does.
                if (old != null) {
                    changes.add(change(old, "remove " + old.aspect(), undo));
                }
                writer.refuse(
                        fact.object(),
                        "its " + fact.aspect() + " needs PostgreSQL 16, and is left out. Upgrade " + standby.label());
            } else if (!agreed && carried.test(fact)) {
                changes.add(change(
                        fact,
                        fact.aspect().isEmpty() ? "create" : "set " + fact.aspect(),
                        Stream.concat(undo, Stream.of(fact.set()))));
            }
        }
        return changes;
    }

    private boolean isBeyondTheStandby(Fact fact) {
        return fact.aspect().startsWith("membership of ")
                && MEMBERSHIP_OPTIONS.matcher(fact.set()).find()
                && !standby.has(Capability.MEMBERSHIP_OPTIONS);
    }

    private Map<List<String>, Fact> byKey(List<Fact> facts) {
        Map<List<String>, Fact> byKey = new LinkedHashMap<>();
        facts.stream()
                .filter(fact -> primary.covers(fact) && !ownLogin.dependsOn(fact))
                .forEach(fact -> byKey.put(fact.key(), fact));
        return byKey;
    }

    private Change change(Fact fact, String action, Stream<String> statements) {
        List<String> script = statements
                .map(sql -> sql.replace(Catalog.THIS_DATABASE, database))
                .map(sql -> sql.equals(fact.set())
                                && sql.startsWith("alter domain ")
                                && fact.aspect().startsWith("constraint ")
                                && sql.contains("CHECK (")
                        ? Restraints.trusting(
                                standby,
                                sql,
                                fact.object().split(" ", 2)[1],
                                fact.aspect().split(" ", 2)[1])
                        : sql)
                .toList();
        return Change.of(
                fact.object().replace(Catalog.THIS_DATABASE, "the database"), action, standby, List.of(script));
    }
}
