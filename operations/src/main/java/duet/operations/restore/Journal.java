package duet.operations.restore;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import duet.model.DuetException;
import duet.model.Json;
import duet.model.TableName;
import duet.warehouse.Database;
import duet.warehouse.site.LedgerEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What an unfinished restore has loaded into a site, in a file of the operator's. It only saves time: a table is skipped
 * if its fingerprint shows that it still has those very rows, so a journal that is lost or stale does no harm.
 */
final class Journal {
    private static final Logger LOG = LoggerFactory.getLogger(Journal.class);

    private final Path file;
    private final Map<TableName, LedgerEntry> earlier = new HashMap<>();

    Journal(Database database) {
        String home = Strings.nullToEmpty(System.getenv("XDG_STATE_HOME"));
        file = (home.isEmpty() ? Path.of(System.getProperty("user.home"), ".local", "state") : Path.of(home))
                .resolve("duet")
                .resolve("restore-"
                        + Json.digest(List.of(database.host(), database.port(), database.name()))
                                .substring(0, 16));
        try {
            for (String line : Files.exists(file) ? Files.readAllLines(file) : List.<String>of()) {
                LedgerEntry entry = Json.read(line, LedgerEntry.class);
                earlier.put(entry.table(), entry);
            }
        } catch (IOException | DuetException e) {
            LOG.debug("the rest of {} is ignored", file, e);
        }
    }

    Map<TableName, LedgerEntry> earlier() {
        return earlier;
    }

    synchronized void add(List<LedgerEntry> entries) {
        try {
            Files.createDirectories(requireNonNull(file.getParent()));
            Files.write(
                    file, Lists.transform(entries, Json::write), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException e) {
            LOG.warn(
                    "if this restore is interrupted it will start over, since {} cannot be written: {}",
                    file,
                    e.toString());
        }
    }

    /** Leaves it alone if it also speaks of another restore's tables. */
    void finish(Set<TableName> restored) {
        try {
            if (restored.containsAll(earlier.keySet())) {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            LOG.debug("could not delete {}", file, e);
        }
    }
}
