package duet.state;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import duet.model.Deed;
import duet.model.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.statement.StatementContext;

/** Who changed what by a command. */
public final class Audit {
    private final StateDatabase state;

    public Audit(StateDatabase state) {
        this.state = state;
    }

    /** The sites keep a {@code lasting} one too. */
    public void add(Deed deed, boolean lasting) {
        state.write(db -> {
            db.execute("set local synchronous_commit = on");
            db.execute(
                    """
                    insert into audit values (?, ?, ?, ?, ?, ?, ?)
                    on conflict (id) do update set result = excluded.result, logged = false where audit.result is null and excluded.result is not null""",
                    deed.id(),
                    deed.startedAt(),
                    deed.operator(),
                    deed.host(),
                    deed.command(),
                    deed.result(),
                    lasting);
        });
    }

    /** Oldest first. With a table, only the commands that name it. */
    public List<Deed> last(Optional<TableName> table, int most) {
        return Lists.reverse(state.read(db -> db.select(
                        "select * from audit where strpos(command, ?) > 0 order by started_at desc limit ?",
                        table.map(TableName::toString).orElse(""),
                        most)
                .map(Audit::deed)
                .list()));
    }

    public List<Deed> lasting() {
        return state.read(db ->
                db.select("select * from audit where lasting").map(Audit::deed).list());
    }

    /** Those that have begun or ended since the last call. */
    public List<Deed> takeNews() {
        return state.change(db -> db.select(
                        "with news as (update audit set logged = true where not logged returning *) select * from news order by started_at")
                .map(Audit::deed)
                .list());
    }

    private static Deed deed(ResultSet row, StatementContext context) throws SQLException {
        return new Deed(
                row.getObject("id", UUID.class),
                requireNonNull(Columns.instant(row, "started_at")),
                row.getString("operator"),
                row.getString("host"),
                row.getString("command"),
                row.getString("result"));
    }
}
