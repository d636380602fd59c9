package duet.schedule;

import duet.model.Stage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** A stage's work for one destination. The backup stage serves all of them, and has an empty destination. */
public record Lane(Stage stage, String destination) {
    public static final Lane BACKUP = new Lane(Stage.BACKUP, "");

    /** The lanes of these destinations, the later stages of a standby first. */
    public static List<Lane> all(Collection<String> standbys, Collection<String> archives) {
        List<Lane> lanes = new ArrayList<>();
        standbys.forEach(site -> lanes.addAll(List.of(new Lane(Stage.RESTORE, site), new Lane(Stage.TRANSPORT, site))));
        lanes.add(BACKUP);
        archives.forEach(archive -> lanes.add(new Lane(Stage.ARCHIVE, archive)));
        return lanes;
    }

    @Override
    public String toString() {
        return destination.isEmpty() ? stage.label() : stage.label() + " to " + destination;
    }
}
