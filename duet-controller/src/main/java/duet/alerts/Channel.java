package duet.alerts;

import duet.config.AlertsConfig;
import java.util.List;
import java.util.stream.Stream;

/** A way of reaching people. Its methods throw if it does not work. */
public interface Channel {
    static List<Channel> all(AlertsConfig config) {
        return Stream.<Channel>concat(
                        config.mail().map(Mailer::new).stream(), config.webhook().map(Webhook::new).stream())
                .toList();
    }

    String name();

    void send(Message message);

    /** Goes as far as it can without sending anything. */
    void probe();
}
