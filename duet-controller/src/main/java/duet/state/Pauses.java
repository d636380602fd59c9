package duet.state;

import static java.util.Comparator.comparing;

import com.google.common.collect.Lists;
import duet.model.Stage;
import duet.schedule.Lane;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** The lanes in which an operator has stopped jobs from starting. */
public final class Pauses {
    private final StateDatabase state;

    public Pauses(StateDatabase state) {
        this.state = state;
    }

    public void pause(List<Lane> lanes) {
        change("insert into pause select * from unnest(:stages, :destinations) on conflict do nothing", lanes);
    }

    public void resume(List<Lane> lanes) {
        change("delete from pause where (stage, destination) in (select * from unnest(:stages, :destinations))", lanes);
    }

    /** Forgets the pauses of destinations that have left the configuration. */
    public void keepOnly(List<Lane> lanes) {
        change(
                "delete from pause where (stage, destination) not in (select * from unnest(:stages, :destinations))",
                lanes);
    }

    public List<Lane> all() {
        return state.read(Pauses::all);
    }

    static List<Lane> all(Handle db) {
        return db
                .createQuery("select stage, destination from pause")
                .map((row, context) -> new Lane(Stage.valueOf(row.getString(1)), row.getString(2)))
                .list()
                .stream()
                .sorted(comparing(Lane::stage).thenComparing(Lane::destination))
                .toList();
    }

    private void change(String sql, List<Lane> lanes) {
        state.write(db -> db.createUpdate(sql)
                .bindArray(
                        "stages",
                        String.class,
                        Lists.transform(lanes, lane -> lane.stage().name()))
                .bindArray("destinations", String.class, Lists.transform(lanes, Lane::destination))
                .execute());
    }
}
