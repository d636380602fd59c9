package duet.warehouse.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multimaps;
import duet.model.Problem;
import duet.model.TableName;
import duet.model.shape.Relation;
import duet.warehouse.Session;
import duet.warehouse.Unreadable;
import duet.warehouse.shape.Access;
import duet.warehouse.shape.AccessRows;
import duet.warehouse.shape.Regranting;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Carries the owners, grants and policies of all relations. It remembers which buckets agreed, and reads only the others. */
final class RelationAccess {
    private static final int BUCKETS_AT_ONCE = 32;

    private final Map<String, Settled> buckets = new HashMap<>();

    /**
     * What a bucket was when both sites were last read.
     *
     * @param stamps empty if something was left to do
     * @param views the views and sequences that both have
     * @param absent the standby's relations that the primary lacks
     */
    private record Settled(List<String> stamps, List<String> views, List<AccessRows.Row> absent) {}

    Set<String> sharedViews() {
        return buckets.values().stream()
                .flatMap(bucket -> bucket.views().stream())
                .collect(toSet());
    }

    List<AccessRows.Row> absent() {
        return buckets.values().stream()
                .flatMap(bucket -> bucket.absent().stream())
                .toList();
    }

    /** Returns whether the sites agreed already. */
    boolean run(SchemaSite primarySite, SchemaSite standbySite, StandbyWriter writer) {
        Session primary = primarySite.session();
        Session standby = standbySite.session();
        AccessRows theirs = Attempts.read(() -> new AccessRows(primary));
        AccessRows ours = Attempts.read(() -> new AccessRows(standby));
        Function<String, List<String>> stamps = bucket ->
                List.of(theirs.stamps().getOrDefault(bucket, ""), ours.stamps().getOrDefault(bucket, ""));
        buckets.keySet().retainAll(ours.stamps().keySet());
        List<String> changed = ours.stamps().keySet().stream()
                .filter(bucket -> !buckets.containsKey(bucket)
                        || !requireNonNull(buckets.get(bucket)).stamps().equals(stamps.apply(bucket)))
                .toList();
        Namesakes namesakes = new Namesakes(primarySite, standbySite, writer);
        boolean agreed = true;
        for (List<String> some : Lists.partition(changed, BUCKETS_AT_ONCE)) {
            Map<TableName, AccessRows.Row> wanted = theirs.in(some);
            Map<TableName, AccessRows.Row> local = ours.in(some);
            List<AccessRows.Row> gaining = local.values().stream()
                    .filter(row -> wanted.containsKey(row.name())
                            && requireNonNull(wanted.get(row.name())).access().exceeds(row.access()))
                    .toList();
            Set<TableName> stale = namesakes.among(gaining);
            Set<String> unsettled = new Pass(primary, standby, writer, stale).align(wanted, local);
            agreed &= unsettled.isEmpty();
            gaining.stream().filter(row -> stale.contains(row.name())).forEach(row -> unsettled.add(row.bucket()));
            Multimaps.index(local.values(), AccessRows.Row::bucket).asMap().forEach((bucket, rows) -> {
                List<AccessRows.Row> roots = rows.stream()
                        .filter(row -> row.depth() == 0 && !row.dependent())
                        .toList();
                buckets.put(
                        bucket,
                        new Settled(
                                unsettled.contains(bucket) ? List.of() : stamps.apply(bucket),
                                roots.stream()
                                        .filter(row -> !row.isTable() && wanted.containsKey(row.name()))
                                        .map(AccessRows.Row::object)
                                        .toList(),
                                roots.stream()
                                        .filter(row -> !wanted.containsKey(row.name()))
                                        .toList()));
            });
        }
        return agreed;
    }

    private record Pass(Session primary, Session standby, StandbyWriter writer, Set<TableName> stale) {
        /** Returns the buckets in which something differed. */
        Set<String> align(Map<TableName, AccessRows.Row> wanted, Map<TableName, AccessRows.Row> local) {
            Regranting regranting = new Regranting(standby);
            Set<String> unsettled = new HashSet<>();
            ListMultimap<Integer, Change> byTurn =
                    MultimapBuilder.treeKeys().arrayListValues().build();
            for (AccessRows.Row own : local.values()) {
                AccessRows.Row other = wanted.get(own.name());
                if (other == null || (own.kind() == 'S') != (other.kind() == 'S') || Unreadable.isStandIn(own.name())) {
                    continue;
                }
                Access access = fitted(own, other.access());
                Optional<List<Regranting.Step>> steps = stepsFor(own, other.secured(), access, regranting);
                // A grant must not come without the policies that may have come with it.
                List<Change> changes = Change.of(own.object(), steps.orElseGet(() -> regranting.revoke(own, access)));
                if (!changes.isEmpty() || steps.isEmpty()) {
                    unsettled.add(own.bucket());
                }
                byTurn.putAll(own.dependent() ? Integer.MAX_VALUE : own.depth(), changes);
            }
            // What is done to a table is done to its sequences, and on Greenplum 6 to its partitions, so they are read
            // again first.
            for (Collection<Change> changes : byTurn.asMap().values()) {
                if (writer.applyAny(List.copyOf(changes))) {
                    break;
                }
            }
            return unsettled;
        }

        private Optional<List<Regranting.Step>> stepsFor(
                AccessRows.Row own, boolean secured, Access access, Regranting regranting) {
            if (stale.contains(own.name())) {
                return Optional.of(regranting.revoke(own, access));
            }
            return own.secured() || secured
                    ? withPolicies(own, own.access().agreesWith(access), regranting)
                    : Optional.of(regranting.grant(own, access));
        }

        /** The standby gets a new column with the table's next load. */
        private Access fitted(AccessRows.Row own, Access wanted) {
            return wanted.grants().stream().allMatch(grant -> grant.column() == null)
                    ? wanted
                    : wanted.within(standby.list(
                            "select attname from pg_attribute where attrelid = (select c.oid from pg_class c join pg_namespace n on n.oid = relnamespace"
                                    + " where nspname = ?::name and relname = ?::name)",
                            row -> row.getString(1),
                            own.name().schema(),
                            own.name().name()));
        }

        /** Printing a policy takes its table's lock. Empty unless both could be had. */
        private Optional<List<Regranting.Step>> withPolicies(
                AccessRows.Row own, boolean agreed, Regranting regranting) {
            List<Relation> both = Stream.of(standby, primary)
                    .flatMap(site -> BriefReads.alone(site, own.name(), failure -> {
                                if (failure.problem() != Problem.BUSY || !agreed) {
                                    writer.refuse(own.object(), failure.getMessage());
                                }
                            })
                            .stream())
                    .toList();
            return both.size() < 2 ? Optional.empty() : Optional.of(regranting.follow(both.get(0), both.get(1)));
        }
    }
}
