package duet.warehouse.shape;

import com.google.common.collect.Lists;
import duet.model.shape.Grant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Reads access control lists. */
final class Acl {
    private Acl() {}

    /** SQL for a flat array with four entries for each privilege in a list. */
    static String flatten(String acl) {
        return """
                case when %1$s <> '{}' then array(
                    select unnest(array[case when e.grantee <> 0 then pg_get_userbyid(e.grantee)::text end,
                                        pg_get_userbyid(e.grantor)::text, e.is_grantable::text, e.privilege_type])
                    from aclexplode(%1$s) e) end""".formatted(acl);
    }

    /** Keeps the list's order, which pg_dump shows. */
    static List<Grant> grants(@Nullable String column, List<String> flattened) {
        Map<List<String>, SortedSet<String>> privileges = new LinkedHashMap<>();
        for (List<String> entry : Lists.partition(flattened, 4)) {
            privileges
                    .computeIfAbsent(entry.subList(0, 3), key -> new TreeSet<>())
                    .add(entry.get(3));
        }
        List<Grant> grants = new ArrayList<>();
        privileges.forEach((key, names) -> grants.add(
                new Grant(column, key.get(0), key.get(1), List.copyOf(names), Boolean.parseBoolean(key.get(2)))));
        return grants;
    }
}
