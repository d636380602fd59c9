package duet.e2e;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.icegreen.greenmail.util.GreenMail;
import com.icegreen.greenmail.util.ServerSetup;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** An SMTP server and a webhook, and what they have received. */
final class Inbox implements AutoCloseable {
    private final GreenMail smtp = new GreenMail(new ServerSetup(0, "127.0.0.1", "smtp").dynamicPort());
    private final HttpServer webhook;
    private final List<JsonNode> posts = new CopyOnWriteArrayList<>();
    private final Path urlFile;

    Inbox(Path dir) throws IOException {
        smtp.start();
        webhook = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        webhook.createContext("/t0ken", exchange -> {
            posts.add(new ObjectMapper().readTree(exchange.getRequestBody()));
            exchange.sendResponseHeaders(204, -1);
        });
        webhook.start();
        urlFile = Files.writeString(
                dir.resolve("webhook.url"),
                "http://127.0.0.1:" + webhook.getAddress().getPort() + "/t0ken\n");
    }

    String config() {
        return """
                alerts:
                  settle: 2s
                  spacing: 0s
                  summary_at: '03:00'
                  webhook: {url_file: %s}
                  mail: {host: 127.0.0.1, port: %d, security: none, from: duet@example.com, to: [oncall@example.com]}
                """.formatted(urlFile, smtp.getSmtp().getPort());
    }

    List<JsonNode> posts() {
        return posts;
    }

    /** Each mail's subject, a blank line and its text. */
    List<String> mails() {
        return Arrays.stream(smtp.getReceivedMessages())
                .map(mail -> Unchecked.get(() -> mail.getSubject() + "\n\n" + mail.getContent()))
                .toList();
    }

    @Override
    public void close() {
        smtp.stop();
        webhook.stop(0);
    }
}
