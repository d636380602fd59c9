package duet.warehouse.schema;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import duet.model.Sql;
import duet.model.TableName;
import duet.warehouse.Session;
import duet.warehouse.code.Readers;
import duet.warehouse.dialect.Phrase;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Advances the standby's sequences to where the primary's stand. One that the primary has restarted stays where it is,
 * since the standby's tables may still hold the numbers that it would hand out again.
 */
final class SequenceValues {
    private final SchemaSource primary;
    private final SchemaSite standby;
    private final StandbyWriter writer;

    record Position(TableName sequence, long value, boolean called, boolean ascends, boolean cycles) {
        boolean isAheadOf(Position other) {
            if (value == other.value) {
                return called && !other.called;
            }
            return cycles || ascends == (value > other.value);
        }
    }

    SequenceValues(SchemaSource primary, SchemaSite standby, StandbyWriter writer) {
        this.primary = primary;
        this.standby = standby;
        this.writer = writer;
    }

    void run() {
        SchemaSource here = new LiveSchema(standby);
        List<TableName> shared = List.copyOf(Sets.intersection(sequences(primary), sequences(here)));
        for (List<TableName> batch : Lists.partition(shared, BriefReads.BATCH)) {
            Map<TableName, Position> present = Maps.uniqueIndex(positions(here, batch), Position::sequence);
            List<Change> changes = new ArrayList<>();
            for (Position wanted : positions(primary, batch)) {
                Position old = present.get(wanted.sequence());
                if (old != null && wanted.isAheadOf(old)) {
                    changes.add(advance(old, wanted));
                }
            }
            writer.apply(changes);
        }
    }

    private Change advance(Position old, Position wanted) {
        String name = wanted.sequence().sql();
        // A load may have set it meanwhile, to a value that is newer still.
        String sql = "select setval(%s, '%d', %b) from %s where last_value = '%d'"
                .formatted(Sql.literal(name), wanted.value(), wanted.called(), name, old.value());
        return Change.of(
                "sequence " + wanted.sequence(),
                "advance to " + wanted.value(),
                standby.session(),
                List.of(List.of(sql)));
    }

    static Set<TableName> sequences(SchemaSource site) {
        return Maps.filterValues(site.listed(), Listed::sequence).keySet();
    }

    private List<Position> positions(SchemaSource site, List<TableName> batch) {
        return site.positions(batch, (name, failure) -> writer.refuse("sequence " + name, failure.getMessage()));
    }

    static List<Position> query(Session site, List<TableName> names) {
        List<Position> positions = new ArrayList<>();
        Readers.union(
                site,
                names,
                i -> "select " + i + " as place, last_value, is_called, increment_by > 0 as ascends, is_cycled from "
                        + site.sql(Phrase.SEQUENCE_ROW, names.get(i).sql()),
                row -> positions.add(new Position(
                        names.get(row.getInt(1)),
                        row.getLong(2),
                        row.getBoolean(3),
                        row.getBoolean(4),
                        row.getBoolean(5))));
        return positions;
    }
}
