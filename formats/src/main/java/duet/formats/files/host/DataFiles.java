package duet.formats.files.host;

import duet.model.Problem;
import duet.model.files.FilePlace;
import duet.model.files.StoredFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** The only way to a path in a data directory. It leads to tables' files and nowhere else. */
final class DataFiles {
    private static final String FOLDER = "(base|pg_tblspc/\\d+/\\w+)/\\d+/";
    private static final Pattern OF_TABLE = Pattern.compile(FOLDER + "\\d+");
    private static final Pattern OF_TEMPORARY_TABLE = Pattern.compile(FOLDER + "t_\\d+");

    private DataFiles() {}

    /** Whether this process can work there. It cannot if the server has a file system or a user of its own. */
    static boolean isWithinReach(FilePlace place) {
        return Files.isWritable(Path.of(place.directory(), "PG_VERSION"));
    }

    static Path toRead(FilePlace place, int number, int column) {
        return resolve(place, OF_TABLE, number, column);
    }

    static Path toLink(FilePlace place, int number, int column) {
        return resolve(place, OF_TEMPORARY_TABLE, number, column);
    }

    private static Path resolve(FilePlace place, Pattern allowed, int number, int column) {
        if (!allowed.matcher(place.path()).matches() || !isWithinReach(place)) {
            throw Problem.REFUSED.error(place.directory() + "/" + place.path() + " is not the file of such a table");
        }
        int suffix = column * StoredFile.NUMBERS + number;
        return Path.of(place.directory(), place.path() + (suffix == 0 ? "" : "." + suffix));
    }
}
