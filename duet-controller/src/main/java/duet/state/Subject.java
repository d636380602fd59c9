package duet.state;

import com.fasterxml.jackson.annotation.JsonValue;
import duet.model.Run;
import java.time.LocalDate;

/**
 * What a notice is of. {@link Topic} makes them.
 *
 * @param about the name of a site, an archive or the like, or empty
 * @param item the table or the deadline, if it is about one on that site
 * @param text how it is shown. It tells notices apart, and is never parsed
 */
public record Subject(
        Topic topic, String about, String item, @JsonValue String text) {
    public static Subject ofDeadline(LocalDate day, String deadline, String standby) {
        return Topic.DEADLINE.about(standby, deadline, day + " " + deadline);
    }

    public static Subject ofRun(Run run) {
        return new Subject(Topic.RUN, "", run.name(), run.toString());
    }

    /** As it is shown, but without its topic's words. */
    public String name() {
        return text.substring(topic.subject().text().length());
    }

    @Override
    public String toString() {
        return text;
    }
}
