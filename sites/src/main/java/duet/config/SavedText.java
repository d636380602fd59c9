package duet.config;

import com.google.common.base.Throwables;
import duet.model.Problem;
import duet.model.Units;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import org.yaml.snakeyaml.reader.ReaderException;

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

    /** Why a text could not be read, for people. */
    public static String explain(Exception failure) {
        Throwable cause = Throwables.getRootCause(failure);
        if (cause instanceof CharacterCodingException || cause instanceof ReaderException) {
            return "it is not text in UTF-8. Save it in that encoding";
        }
        return cause instanceof AccessDeniedException
                ? "this user may not read it"
                : "cannot read it: " + cause.getMessage();
    }
}
