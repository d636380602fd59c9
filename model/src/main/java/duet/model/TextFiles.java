package duet.model;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads text files that people edit. */
public final class TextFiles {
    private TextFiles() {}

    /** The UTF-8 text, without a byte order mark and with Unix line ends. */
    public static String read(Path file) throws IOException {
        return CharMatcher.is('\uFEFF').trimLeadingFrom(Files.readString(file)).replace("\r\n", "\n");
    }
}
