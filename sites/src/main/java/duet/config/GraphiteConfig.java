package duet.config;

import java.time.Duration;

/** Where metrics go: carbon's plaintext port. */
public record GraphiteConfig(String host, int port, String prefix, Duration interval) {
    static GraphiteConfig read(Section section) {
        return new GraphiteConfig(
                section.require("host", Value.HOST),
                section.get("port", Value.PORT, 2003),
                section.get(
                        "prefix",
                        Value.matching("words of letters, digits, _ and -, joined by dots", "[\\w-]+(\\.[\\w-]+)*"),
                        "duet"),
                section.get("interval", Value.atLeast(Duration.ofSeconds(1)), Duration.ofSeconds(10)));
    }
}
