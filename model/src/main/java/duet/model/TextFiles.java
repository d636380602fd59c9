package duet.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads text files that people edit. */
public final class TextFiles {
    private TextFiles() {}

    /** The UTF-8 text, without a byte order mark and with Unix line ends. */
    public static String read(Path file) throws IOException {
        return CharMatcher.is('\uFEFF').trimLeadingFrom(Files.readString(file)).replace("\r\n", "\n");
    }

    /** A text that is packaged beside a class. */
    public static String resource(Class<?> beside, String name) {
        try {
            return Resources.toString(Resources.getResource(beside, name), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
