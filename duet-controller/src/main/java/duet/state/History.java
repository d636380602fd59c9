package duet.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import duet.model.Stage;
import duet.model.TableName;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the steps that tasks have been through. */
public final class History {
    private final StateDatabase state;

    /** One attempt at one stage, or what became of a task instead. */
    public record Step(
            Instant finishedAt,
            List<String> tables,
            Stage stage,
            String destination,
            @Nullable String version,
            String outcome,
            long rows,
            long bytes,
            double waitSeconds,
            double durationSeconds,
            @Nullable String message) {}

    public History(StateDatabase state) {
        this.state = state;
    }

    /** The last steps, oldest first, of one table or of all. */
    public List<Step> steps(Optional<TableName> table, int most) {
        return steps(table, null, most);
    }

    /** All steps of a table's versions. */
    public List<Step> ofVersions(TableName table, Set<String> versions) {
        return steps(Optional.of(table), versions, Integer.MAX_VALUE);
    }

    private List<Step> steps(Optional<TableName> table, @Nullable Set<String> versions, int most) {
        return Lists.reverse(state.read(db -> db.createQuery("""
                        select *, extract(epoch from started_at - ready_at) as wait, extract(epoch from finished_at - started_at) as duration
                        from step where (tables @> :tables or cardinality(:tables) = 0) and (:all or version = any (:versions)) order by id desc limit :most""")
                .bindArray("tables", TableName.class, table.stream().toList())
                .bind("all", versions == null)
                .bindArray("versions", String.class, requireNonNullElse(versions, Set.of()))
                .bind("most", most)
                .map((row, context) -> new Step(
                        requireNonNull(Columns.instant(row, "finished_at")),
                        Columns.texts(row, "tables"),
                        Stage.valueOf(row.getString("stage")),
                        row.getString("destination"),
                        row.getString("version"),
                        row.getString("outcome").equals("WAITING")
                                ? "error"
                                : Ascii.toLowerCase(row.getString("outcome")),
                        row.getLong("row_count"),
                        row.getLong("bytes"),
                        Math.max(0, row.getDouble("wait")),
                        row.getDouble("duration"),
                        row.getString("message")))
                .list()));
    }

    public List<String> deliveredTables() {
        return state.read(db -> db.createQuery("select distinct table_name from delivered")
                .mapTo(String.class)
                .list());
    }
}
