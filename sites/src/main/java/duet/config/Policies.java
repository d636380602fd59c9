package duet.config;

import com.google.common.collect.Maps;
import duet.model.Shipping;
import duet.model.TableName;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * How tables are treated, by pattern. Each setting comes from the first policy that matches and has it.
 *
 * @param pools the threads that each named pool has in every stage
 * @param lagTarget for a table whose policies have none
 * @param ageing the wait that one point of priority is worth
 */
public record Policies(List<Policy> rules, Map<String, Integer> pools, Duration lagTarget, Duration ageing) {
    /** The pool whose size {@code threads} sets. */
    public static final String COMMON_POOL = "";

    /** One entry of the list. {@code maxShrink} is a percentage. */
    public record Policy(
            TablePatterns tables,
            Optional<Integer> priority,
            Optional<Duration> lagTarget,
            Optional<String> pool,
            Optional<Deadline> deadline,
            Optional<Optional<Duration>> watch,
            Optional<Integer> maxShrink,
            Optional<Shipping> format) {}

    /** What a request gets. Its place in line is that of one enqueued {@code credit} earlier. */
    public record Treatment(String pool, Duration credit, Duration lagTarget) {}

    static Policies read(Section root) {
        Map<String, Integer> pools = root.section(
                "pools", all -> Maps.toMap(all.names(Value.NAME), name -> all.require(name, Value.number(1, 256))));
        Value<String> pool = pools.isEmpty()
                ? new Value<>("a name that is listed under pools", text -> Optional.empty())
                : Value.oneOf(pools.keySet());
        return new Policies(
                root.sections(
                        "policies",
                        policy -> new Policy(
                                TablePatterns.readRequired(policy),
                                policy.optional("priority", Value.number(-1000, 1000)),
                                policy.optional("lag_target", Value.PERIOD),
                                policy.optional("pool", pool),
                                policy.optionalSection("deadline", Deadline::read),
                                policy.optional("watch", Value.PERIOD_OR_NEVER),
                                policy.optional("max_shrink", Value.PERCENTAGE),
                                policy.optional("format", Value.FORMAT))),
                pools,
                root.get("lag_target", Value.PERIOD, Duration.ofHours(1)),
                root.get("ageing", Value.PERIOD, Duration.ofMinutes(5)));
    }

    /** A group is as urgent as its most urgent table, and goes to the first pool that one of them has. */
    public Treatment treatmentOf(List<TableName> tables) {
        Duration target = tables.stream()
                .map(this::lagTargetOf)
                .min(Comparator.naturalOrder())
                .orElse(lagTarget);
        int priority = tables.stream()
                .mapToInt(table -> setting(table, Policy::priority).orElse(0))
                .max()
                .orElse(0);
        return new Treatment(
                tables.stream()
                        .flatMap(table -> setting(table, Policy::pool).stream())
                        .findFirst()
                        .orElse(COMMON_POOL),
                lagTarget.minus(target).plus(ageing.multipliedBy(priority)),
                target);
    }

    public Duration lagTargetOf(TableName table) {
        return setting(table, Policy::lagTarget).orElse(lagTarget);
    }

    /** The fewest rows that {@code max_shrink} lets a table go down to. */
    public Optional<Long> floorOf(TableName table, long rows) {
        return setting(table, Policy::maxShrink).map(percent -> rows - percent * rows / 100);
    }

    public boolean shrinksTooFar(TableName table, long rowsBefore, long rows) {
        return rows < floorOf(table, rowsBefore).orElse(0L);
    }

    public <T> Optional<T> setting(TableName table, Function<Policy, Optional<T>> key) {
        return rules.stream()
                .filter(rule -> key.apply(rule).isPresent() && rule.tables().matches(table))
                .findFirst()
                .flatMap(key);
    }

    /** The different values that the policies have for a key. */
    public <T> List<T> values(Function<Policy, Optional<T>> key) {
        return rules.stream()
                .flatMap(rule -> key.apply(rule).stream())
                .distinct()
                .toList();
    }
}
