package duet.cli.archive;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine;

/** Reads an ISO date or time. Without an offset it is of this host's zone, and a date means its start. */
final class IsoTime implements CommandLine.ITypeConverter<Instant> {
    private static final DateTimeFormatter FORMAT = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendLiteral('T')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .optionalStart()
            .parseLenient()
            .appendOffsetId()
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    @Override
    public Instant convert(String text) {
        TemporalAccessor time;
        try {
            time = FORMAT.parseBest(
                    text.strip().replace(' ', 'T'), OffsetDateTime::from, LocalDateTime::from, LocalDate::from);
        } catch (DateTimeParseException e) {
            throw new CommandLine.TypeConversionException(
                    "expected a date or a time, such as 2027-01-31, '2027-01-31 06:00' or 2027-01-31T06:00+01:00");
        }
        ZoneId zone = ZoneId.systemDefault();
        if (time instanceof LocalDateTime local) {
            List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
            if (offsets.size() != 1) {
                throw new CommandLine.TypeConversionException("the clocks of " + zone + " showed that time "
                        + (offsets.isEmpty() ? "never" : "twice") + ". Give an offset, as in " + local + "+01:00");
            }
            return local.toInstant(offsets.get(0));
        }
        return time instanceof LocalDate date ? date.atStartOfDay(zone).toInstant() : Instant.from(time);
    }
}
