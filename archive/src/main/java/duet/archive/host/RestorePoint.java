package duet.archive.host;

import duet.model.Folder;
import duet.model.TableName;
import duet.model.Units;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * A version of each table as one snapshot of the primary has it. The schema of that time is filed beside it.
 *
 * @param lacking protected tables of which the archive had no version
 * @param inexact those that could not be read under the snapshot, and are as of another time. Null in a point of an earlier release, which has each table's last copy
 */
public record RestorePoint(
        String name,
        Instant at,
        SortedMap<String, Folder> tables,
        List<TableName> lacking,
        @Nullable List<TableName> inexact) {
    /** What whoever restores it should know. */
    public Optional<String> caveat() {
        return flaw().or(() -> Optional.of("restore point " + name
                        + " is of an earlier release, and has each table as of its own last copy")
                .filter(text -> inexact == null));
    }

    /** Says how it falls short of the whole database at its time, if it is known to. */
    public Optional<String> flaw() {
        List<String> flaws = new ArrayList<>();
        if (!lacking.isEmpty()) {
            flaws.add("lacks " + Units.some(lacking));
        }
        if (inexact != null && !inexact.isEmpty()) {
            flaws.add("has " + Units.some(inexact) + " as of another time");
        }
        return flaws.isEmpty()
                ? Optional.empty()
                : Optional.of("restore point " + name + " " + String.join(", and ", flaws));
    }
}
