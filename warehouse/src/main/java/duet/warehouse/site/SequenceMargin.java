package duet.warehouse.site;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import duet.model.TableName;
import duet.warehouse.Session;
import duet.warehouse.UserTables;
import duet.warehouse.dialect.Phrase;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Moves a site's sequences past the values that a lost primary may have handed out since they were last copied. */
public final class SequenceMargin {
    private static final int AT_ONCE = 100;
    private static final String SEQUENCES = """
            select nspname, relname from pg_class c join pg_namespace n on n.oid = relnamespace
            where relkind = 'S' and nspname !~ %s order by 1, 2""".formatted(UserTables.RESERVED_SCHEMAS);

    private record Move(TableName sequence, BigInteger to, boolean whole) {}

    private SequenceMargin() {}

    /** No sequence gives up more than half of the values that it has left. Returns those that this held back. */
    public static List<TableName> advance(Session session, long margin) {
        List<TableName> sequences = margin == 0
                ? List.of()
                : session.list(SEQUENCES, row -> new TableName(row.getString(1), row.getString(2)));
        List<TableName> heldBack = new ArrayList<>();
        for (List<TableName> some : Lists.partition(sequences, AT_ONCE)) {
            List<Move> moves = plan(session, some, BigInteger.valueOf(margin));
            session.list(
                    "select setval(name::regclass, value) from (select unnest(?::text[]) as name, unnest(?::bigint[]) as value) moves",
                    row -> true,
                    Lists.transform(moves, move -> move.sequence().sql()),
                    Lists.transform(moves, Move::to));
            moves.stream().filter(move -> !move.whole()).forEach(move -> heldBack.add(move.sequence()));
        }
        return heldBack;
    }

    private static List<Move> plan(Session session, List<TableName> sequences, BigInteger margin) {
        return session.list(
                IntStream.range(0, sequences.size())
                        .mapToObj(i -> "select " + i + ", last_value, increment_by, min_value, max_value from "
                                + session.sql(
                                        Phrase.SEQUENCE_ROW, sequences.get(i).sql()))
                        .collect(joining(" union all ")),
                row -> {
                    BigInteger last = BigInteger.valueOf(row.getLong(2));
                    BigInteger step = BigInteger.valueOf(row.getLong(3));
                    BigInteger end = BigInteger.valueOf(row.getLong(step.signum() > 0 ? 5 : 4));
                    BigInteger steps =
                            margin.min(end.subtract(last).divide(step).shiftRight(1));
                    return new Move(sequences.get(row.getInt(1)), last.add(step.multiply(steps)), steps.equals(margin));
                });
    }
}
