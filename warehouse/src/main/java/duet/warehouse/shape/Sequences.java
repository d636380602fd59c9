package duet.warehouse.shape;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import duet.model.shape.Feature;
import duet.model.shape.SequenceValue;
import duet.warehouse.Session;
import duet.warehouse.code.Readers;
import duet.warehouse.dialect.Phrase;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Reads and sets what a sequence keeps in its own relation. */
final class Sequences {
    private static final String QUERY = """
            select %d as place, last_value, is_called, concat(%s, 'INCREMENT BY ', increment_by, ' MINVALUE ', min_value,
                ' MAXVALUE ', max_value, ' START WITH ', start_value, ' CACHE ', cache_value,
                case when is_cycled then ' CYCLE' else ' NO CYCLE' end) as options from %s""";

    private Sequences() {}

    /** Adds the options of those drafts that are sequences, and returns their values. */
    static List<SequenceValue> read(Session session, Collection<Draft> drafts) {
        List<Draft> sequences =
                drafts.stream().filter(draft -> draft.kind.isSequence()).toList();
        if (sequences.isEmpty()) {
            return List.of();
        }
        List<SequenceValue> values = new ArrayList<>();
        Readers.union(
                session,
                Lists.transform(sequences, sequence -> sequence.name),
                i -> QUERY.formatted(
                        i,
                        session.sql(Phrase.SEQUENCE_TYPE),
                        session.sql(Phrase.SEQUENCE_ROW, sequences.get(i).name.sql())),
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
