package duet.state;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.base.Ascii;

/**
 * Something that is wrong now, or news.
 *
 * @param series what it has in common with its like on other days, or empty
 */
public record Alert(
        Kind kind,
        String subject,
        String detail,
        @JsonIgnore String series) {
    public Alert(Kind kind, String subject, String detail) {
        this(kind, subject, detail, "");
    }

    /** Stored by name, and listed in this order. */
    public enum Kind {
        PROMOTION("promoted"),
        DOWN("down"),
        STUCK("not working"),
        FAILED("failed"),
        REFUSED("refused"),
        HELD("held"),
        DEADLINE("deadline missed"),
        LAG("over the lag target"),
        RUN("run not published"),
        FORGOTTEN("copied without a request"),
        UNPROTECTED("unprotected"),
        DAMAGE("verify found damage"),
        SCHEMA("schema sync failing"),
        SPOOL("spool filling");

        private final String phrase;

        Kind(String phrase) {
            this.phrase = phrase;
        }

        public String phrase() {
            return phrase;
        }

        /** There is no recovering from news. */
        public boolean isNews() {
            return this == PROMOTION || this == REFUSED;
        }

        @JsonValue
        public String label() {
            return Ascii.toLowerCase(name());
        }
    }

    /** What makes two alerts the same one, whatever their details. */
    public record Key(Kind kind, String subject, @JsonIgnore String series) {
        public Key(Kind kind, String subject) {
            this(kind, subject, "");
        }
    }

    @Override
    public String toString() {
        return kind.phrase() + ": " + (detail.startsWith(subject + ":") ? detail : subject + ": " + detail);
    }

    public Key key() {
        return new Key(kind, subject, series);
    }
}
