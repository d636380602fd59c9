package duet.sites.compare;

import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.base.Ascii;
import duet.model.TableName;

/** How one table on one standby stands. */
public record Finding(TableName table, String standby, Kind kind, String detail) {
    /** The possible answers. */
    public enum Kind {
        SAME,
        MISSING,
        /** The primary has changed since the version that the standby holds. */
        BEHIND,
        /** The standby does not hold what its version held. */
        DIFFERS,
        ONLY_ON_STANDBY,
        /** It was locked, or could not be read. */
        UNCHECKED;

        @JsonValue
        @Override
        public String toString() {
            return Ascii.toLowerCase(name());
        }
    }

    /** Whether the standby lacks what it should have, which a change on the primary does not explain. */
    public boolean isDamage() {
        return kind == Kind.DIFFERS || kind == Kind.MISSING;
    }

    public boolean needsCopy() {
        return kind != Kind.SAME && kind != Kind.ONLY_ON_STANDBY;
    }
}
