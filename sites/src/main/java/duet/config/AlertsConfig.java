package duet.config;

import duet.model.Secret;
import java.time.Duration;
import java.time.LocalTime;
import java.util.List;
import java.util.Optional;

/**
 * Who is told of trouble.
 *
 * @param webhook a URL, which often holds a token
 * @param settle how long trouble, or its end, must last before it is told
 * @param spacing the least time between two messages
 * @param summaryAt by the controller's clock
 */
public record AlertsConfig(
        Optional<Mail> mail,
        Optional<Secret> webhook,
        Duration settle,
        Duration spacing,
        Optional<LocalTime> summaryAt) {
    private static final Value<String> ADDRESS =
            Value.matching("an address such as oncall@example.com", "[^\\s@<>,;]+@[\\w.-]+");

    /** An SMTP server, and the ends of a message. */
    public record Mail(
            String host,
            int port,
            String security,
            Optional<String> user,
            Optional<Secret> password,
            String from,
            List<String> to) {}

    static AlertsConfig read(Section section) {
        return new AlertsConfig(
                section.optionalSection("mail", AlertsConfig::readMail),
                section.optionalSection(
                        "webhook",
                        webhook -> webhook.secret("url")
                                .orElseThrow(() -> webhook.error(
                                        "url_file", "expected this key or url_env, since a URL may hold a token"))),
                section.get("settle", Value.DURATION, Duration.ofSeconds(30)),
                section.get("spacing", Value.DURATION, Duration.ofMinutes(5)),
                section.optional("summary_at", Value.TIME));
    }

    private static Mail readMail(Section section) {
        String security = section.get("security", Value.oneOf(List.of("starttls", "tls", "none")), "starttls");
        Mail mail = new Mail(
                section.require("host", Value.HOST),
                section.get("port", Value.PORT, security.equals("tls") ? 465 : 25),
                security,
                section.optional("user", Value.TEXT),
                section.secret("password"),
                section.require("from", ADDRESS),
                section.list("to", ADDRESS));
        if (mail.to().isEmpty()) {
            throw section.error("to", "expected a list of addresses");
        }
        if (mail.user().isPresent() != mail.password().isPresent()) {
            throw section.error("user", "expected this key together with password_file or password_env, or neither");
        }
        return mail;
    }
}
