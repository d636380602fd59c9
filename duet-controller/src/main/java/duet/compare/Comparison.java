package duet.compare;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import duet.config.TablePatterns;
import duet.model.Json;
import duet.model.TableName;
import duet.model.Units;
import duet.model.shape.Shape;
import duet.sites.Roles;
import duet.sites.Site;
import duet.warehouse.UserTables;
import duet.warehouse.site.LedgerEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Tells how each standby's tables stand against the primary's. */
public final class Comparison {
    private static final int TABLES_AT_ONCE = 200;

    private final Roles roles;
    private final boolean hashRows;

    /** Without {@code hashRows} it goes by fingerprints, and counts a table that has none as behind. */
    public Comparison(Roles roles, boolean hashRows) {
        this.roles = roles;
        this.hashRows = hashRows;
    }

    /** Compares every table that the patterns choose, and finds those that only a standby has. */
    public List<Finding> ofAll(TablePatterns patterns, IntConsumer progress) {
        Set<TableName> all = roles.primary().sessions().call(UserTables::list);
        List<Finding> findings = of(all.stream().filter(patterns::matches).toList(), progress);
        for (Site standby : roles.standbys()) {
            Sets.difference(standby.sessions().call(UserTables::list), all).stream()
                    .filter(patterns::matches)
                    .forEach(table -> findings.add(new Finding(
                            table, standby.name(), Finding.Kind.ONLY_ON_STANDBY, "the primary has no such table")));
        }
        return findings;
    }

    /** Reports to {@code progress} the percentage done. */
    public List<Finding> of(List<TableName> tables, IntConsumer progress) {
        List<Finding> findings = new ArrayList<>();
        long done = 0;
        for (List<TableName> some : Lists.partition(tables, TABLES_AT_ONCE)) {
            Inspector primary = new Inspector(roles.primary(), hashRows, Map.of(), some);
            Map<TableName, Shape> shapes = Maps.transformValues(primary.inspected(), Inspector.Inspected::shape);
            for (Site site : roles.standbys()) {
                List<TableName> taken =
                        some.stream().filter(site.config().tables()::matches).toList();
                Inspector standby = new Inspector(site, hashRows, shapes, taken);
                taken.forEach(table -> findings.add(judge(table, site.name(), primary, standby)));
            }
            done += some.size();
            progress.accept((int) (100 * done / tables.size()));
        }
        return findings;
    }

    private Finding judge(TableName table, String site, Inspector primary, Inspector standby) {
        Inspector.Inspected source = primary.inspected().get(table);
        Inspector.Inspected copy = standby.inspected().get(table);
        Optional<String> unreadable = primary.whyUnreadable(table).or(() -> standby.whyUnreadable(table));
        if (source == null || unreadable.isPresent()) {
            return new Finding(table, site, Finding.Kind.UNCHECKED, unreadable.orElse("it has just left the primary"));
        }
        if (copy == null) {
            return new Finding(table, site, Finding.Kind.MISSING, "the standby has no such table");
        }
        LedgerEntry ledger = copy.ledger();
        boolean sourceAsDumped = ledger != null
                && ledger.shape().equals(Json.digest(source.shape().definition()))
                && same(source.fingerprints(), ledger, LedgerEntry.Loaded::source);
        boolean copyTouched = ledger != null
                && !copy.fingerprints().contains("")
                && !same(copy.fingerprints(), ledger, LedgerEntry.Loaded::local);
        Optional<String> difference =
                hashRows ? difference(source, copy) : suspicion(copy, sourceAsDumped, copyTouched);
        if (difference.isEmpty()) {
            return new Finding(table, site, Finding.Kind.SAME, "");
        }
        return new Finding(
                table,
                site,
                sourceAsDumped || copyTouched ? Finding.Kind.DIFFERS : Finding.Kind.BEHIND,
                difference.get()
                        + (ledger == null ? "; Duet has not loaded it yet" : "; it holds version " + ledger.version()));
    }

    private static boolean same(
            List<String> fingerprints, LedgerEntry ledger, Function<LedgerEntry.Loaded, @Nullable String> recorded) {
        return HashMultiset.create(fingerprints)
                .equals(HashMultiset.create(ledger.parts().stream()
                        .map(part -> requireNonNullElse(recorded.apply(part), "none"))
                        .toList()));
    }

    private static Optional<String> suspicion(Inspector.Inspected copy, boolean sourceAsDumped, boolean copyTouched) {
        if (copyTouched || (sourceAsDumped && !copy.agrees())) {
            return Optional.of("it was changed on the standby");
        }
        return sourceAsDumped && !copy.fingerprints().contains("")
                ? Optional.empty()
                : Optional.of("it may have changed on the primary");
    }

    private static Optional<String> difference(Inspector.Inspected source, Inspector.Inspected copy) {
        if (!copy.agrees()) {
            return Optional.of("the definitions differ");
        }
        return Maps.difference(source.hashes(), copy.hashes()).entriesDiffering().entrySet().stream()
                .findFirst()
                .map(part -> {
                    long there = requireNonNull(part.getValue().leftValue()).rows();
                    long here = requireNonNull(part.getValue().rightValue()).rows();
                    return (part.getKey().equals(source.shape().name()) ? "it" : part.getKey()) + " has "
                            + Units.count(here, "row")
                            + (here == there
                                    ? " like the primary, but with other values"
                                    : ", the primary has " + Units.count(there));
                });
    }
}
