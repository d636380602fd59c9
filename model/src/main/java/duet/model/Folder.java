package duet.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;

/** Holds the chunks that one dump wrote. The job keeps it unique even if a restored primary repeats a version number. */
public record Folder(VersionId version, JobId job) {
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static Folder parse(String spelling) {
        int dash = spelling.indexOf('-');
        return new Folder(
                VersionId.parse(spelling.substring(0, Math.max(dash, 0))), new JobId(spelling.substring(dash + 1)));
    }

    @JsonValue
    @Override
    public String toString() {
        return version + "-" + job;
    }
}
