package duet.archive;

import duet.model.Folder;
import duet.model.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something in an archive that cannot be restored.
 *
 * @param key the manifest, restore point or schema concerned
 * @param version null unless it is about a version
 * @param tables empty if the manifest cannot be read
 */
public record Damage(String key, @Nullable Folder version, List<TableName> tables, String reason) {}
