package duet.warehouse.shape;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import duet.model.shape.Feature;
import duet.model.shape.SequenceValue;
import duet.warehouse.Session;
import duet.warehouse.code.Readers;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Reads and sets what a sequence keeps in its own relation. */
final class Sequences {
    private static final String OPTIONS = """
            concat('INCREMENT BY ', %s, ' MINVALUE ', %s, ' MAXVALUE ', %s, ' START WITH ', %s,
                ' CACHE ', %s, case when %s then ' CYCLE' else ' NO CYCLE' end)""";
    private static final String CLASSIC_OPTIONS =
            OPTIONS.formatted("increment_by", "min_value", "max_value", "start_value", "cache_value", "is_cycled");
    private static final String MODERN_OPTIONS = "(select 'AS ' || format_type(seqtypid, null) || ' ' || "
            + OPTIONS.formatted("seqincrement", "seqmin", "seqmax", "seqstart", "seqcache", "seqcycle")
            + " from pg_sequence where seqrelid = s.tableoid)";

    private Sequences() {}

    /** Adds the options of those drafts that are sequences, and returns their values. */
    static List<SequenceValue> read(Session session, Collection<Draft> drafts) {
        List<Draft> sequences =
                drafts.stream().filter(draft -> draft.kind.isSequence()).toList();
        if (sequences.isEmpty()) {
            return List.of();
        }
        String options = Catalog.isClassic(session) ? CLASSIC_OPTIONS : MODERN_OPTIONS;
        List<SequenceValue> values = new ArrayList<>();
        Readers.union(
                session,
                Lists.transform(sequences, sequence -> sequence.name),
                i -> "select " + i + " as place, last_value, is_called, " + options + " as options from "
                        + sequences.get(i).name.sql() + " s",
                row -> {
                    Draft sequence = sequences.get(row.getInt(1));
                    sequence.features.add(Feature.of(Feature.Kind.SEQUENCE_OPTIONS, "", row.getString(4)));
                    values.add(new SequenceValue(sequence.name, row.getLong(2), row.getBoolean(3)));
                });
        return values;
    }

    static void set(Session session, List<SequenceValue> values) {
        if (!values.isEmpty()) {
            session.execute(values.stream()
                    .map(value -> "select setval(" + Catalog.oidOf(value.sequence()) + ", '" + value.lastValue() + "', "
                            + value.called() + ")")
                    .collect(joining("; ")));
        }
    }
}
