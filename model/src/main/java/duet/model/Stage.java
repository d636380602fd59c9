package duet.model;

import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.base.Ascii;

/** The four thread pools. */
public enum Stage {
    BACKUP,
    TRANSPORT,
    RESTORE,
    ARCHIVE;

    /** For people, configuration keys and metric names. */
    @JsonValue
    public String label() {
        return Ascii.toLowerCase(name());
    }
}
