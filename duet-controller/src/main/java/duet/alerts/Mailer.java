package duet.alerts;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import duet.config.AlertsConfig;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Secret;
import jakarta.mail.MessagingException;
import jakarta.mail.SendFailedException;
import jakarta.mail.Session;
import jakarta.mail.Transport;
import jakarta.mail.internet.MimeMessage;
import java.util.Arrays;
import java.util.Map;
import java.util.Properties;
import org.apache.commons.lang3.ArrayUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends plain text through an SMTP server. */
record Mailer(AlertsConfig.Mail config) implements Channel {
    private static final Logger LOG = LoggerFactory.getLogger(Mailer.class);
    private static final String PATIENCE_MILLIS = "20000";

    @Override
    public String name() {
        return "mail";
    }

    @Override
    public void send(Message message) {
        Session session = session();
        try (Transport server = connect(session)) {
            MimeMessage mail = new MimeMessage(session);
            mail.setFrom(config.from());
            mail.setRecipients(jakarta.mail.Message.RecipientType.TO, String.join(",", config.to()));
            mail.setSubject(message.title(), UTF_8.name());
            mail.setText(message.text(), UTF_8.name());
            deliver(server, mail);
        } catch (MessagingException e) {
            throw failure(e);
        }
    }

    @Override
    public void probe() {
        try {
            connect(session()).close();
        } catch (MessagingException e) {
            throw failure(e);
        }
    }

    /** An address that the server refuses for good must not keep the mail from the others. */
    private static void deliver(Transport server, MimeMessage mail) throws MessagingException {
        try {
            server.sendMessage(mail, mail.getAllRecipients());
        } catch (SendFailedException e) {
            if (ArrayUtils.isEmpty(e.getInvalidAddresses()) || ArrayUtils.isEmpty(e.getValidUnsentAddresses())) {
                throw e;
            }
            LOG.warn("the mail server refuses {}", Arrays.toString(e.getInvalidAddresses()));
            server.sendMessage(mail, e.getValidUnsentAddresses());
        }
    }

    private Session session() {
        Properties settings = new Properties();
        String startTls = String.valueOf(config.security().equals("starttls"));
        Map.of(
                        "connectiontimeout",
                        PATIENCE_MILLIS,
                        "timeout",
                        PATIENCE_MILLIS,
                        "writetimeout",
                        PATIENCE_MILLIS,
                        "starttls.enable",
                        startTls,
                        "starttls.required",
                        startTls,
                        "ssl.enable",
                        String.valueOf(config.security().equals("tls")),
                        "ssl.checkserveridentity",
                        "true")
                .forEach((key, value) -> settings.setProperty("mail.smtp." + key, value));
        return Session.getInstance(settings);
    }

    private Transport connect(Session session) throws MessagingException {
        Transport server = session.getTransport("smtp");
        server.connect(
                config.host(),
                config.port(),
                config.user().orElse(null),
                config.password().map(Secret::value).orElse(null));
        return server;
    }

    private DuetException failure(MessagingException cause) {
        return Problem.UNAVAILABLE.error(
                "cannot send mail through " + config.host() + ":" + config.port() + ": "
                        + String.valueOf(Throwables.getRootCause(cause).getMessage())
                                .strip(),
                cause);
    }
}
