package duet.config;

import duet.model.Problem;
import duet.model.Units;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;

/** Opens a text of limited size in UTF-8 or, if its byte order mark says so, UTF-16. */
public final class SavedText {
    private SavedText() {}

    /** {@code what} starts the error about a text that is too long. */
    public static Reader open(InputStream in, int mostBytes, String what) throws IOException {
        byte[] text = in.readNBytes(mostBytes + 1);
        if (text.length > mostBytes) {
            throw Problem.USAGE.error(what + " may take at most " + Units.bytes(mostBytes));
        }
        return new org.yaml.snakeyaml.reader.UnicodeReader(new ByteArrayInputStream(text));
    }
}
