package duet.archive.host;

import duet.model.Folder;
import duet.model.TableName;
import java.time.Instant;
import java.util.List;
import java.util.SortedMap;

/**
 * The newest version of each table at one time. The schema of that time is filed beside it.
 *
 * @param lacking protected tables of which the archive had no version
 */
public record RestorePoint(String name, Instant at, SortedMap<String, Folder> tables, List<TableName> lacking) {}
