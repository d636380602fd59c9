package duet.operations.restore;

import duet.model.TableName;
import java.util.List;
import java.util.Map;

/**
 * How a restore ended.
 *
 * @param untouched those of the restored tables whose rows did not have to be loaded
 * @param failed the reason for each table or other object that was not restored
 * @param access the changes of roles, and of the owners and grants of what is no table
 */
public record RestoreOutcome(
        List<TableName> restored,
        List<TableName> untouched,
        Map<String, String> failed,
        List<String> notes,
        List<String> access) {}
