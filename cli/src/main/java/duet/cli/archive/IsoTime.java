package duet.cli.archive;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import picocli.CommandLine;

/** Reads a time. It must have an offset, so that it means the same wherever it is typed. */
final class IsoTime implements CommandLine.ITypeConverter<Instant> {
    @Override
    public Instant convert(String text) {
        try {
            return OffsetDateTime.parse(text.strip().replace(' ', 'T')).toInstant();
        } catch (DateTimeParseException e) {
            throw new CommandLine.TypeConversionException(
                    "expected an ISO time with an offset, such as 2027-01-31T06:00:00+01:00");
        }
    }
}
