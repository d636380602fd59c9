package duet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.JsonEncoder;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.spi.ContextAwareBase;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs to stderr. Set up in code, because parsing XML would slow every command's start. */
public final class Logging extends ContextAwareBase implements Configurator {
    private static final String APPENDER = "stderr";

    /** One object on each line from now on, with a job's tables and versions under "mdc". */
    public static void useJson() {
        LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
        JsonEncoder encoder = new JsonEncoder();
        encoder.setContext(context);
        encoder.setWithFormattedMessage(true);
        encoder.setWithMessage(false);
        encoder.setWithArguments(false);
        encoder.setWithContext(false);
        encoder.setWithSequenceNumber(false);
        encoder.setWithNanoseconds(false);
        encoder.setWithThrowable(Boolean.getBoolean("duet.debug"));
        encoder.start();
        ((ConsoleAppender<ILoggingEvent>)
                        context.getLogger(Logger.ROOT_LOGGER_NAME).getAppender(APPENDER))
                .setEncoder(encoder);
    }

    /** For a controller inside a command that reports by itself. */
    public static void silence() {
        if (!Boolean.getBoolean("duet.debug")) {
            ((LoggerContext) LoggerFactory.getILoggerFactory())
                    .getLogger("duet")
                    .setLevel(Level.OFF);
        }
    }

    @Override
    public ExecutionStatus configure(LoggerContext context) {
        PatternLayoutEncoder encoder = new PatternLayoutEncoder();
        encoder.setContext(context);
        // A cause's own message may quote a row, so causes are printed only on request.
        boolean debug = Boolean.getBoolean("duet.debug");
        encoder.setPattern(
                "%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %replace([%X{database}] ){'^.{3}$', ''}%replace(%msg){'[\\r\\n]+', ' '}%n"
                        + (debug ? "" : "%nopex"));
        encoder.setCharset(UTF_8);
        encoder.start();
        ConsoleAppender<ILoggingEvent> console = new ConsoleAppender<>();
        console.setName(APPENDER);
        console.setContext(context);
        console.setTarget("System.err");
        console.setEncoder(encoder);
        console.start();
        context.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(console);
        context.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.OFF);
        context.getLogger("duet").setLevel(debug ? Level.DEBUG : Level.INFO);
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }
}
