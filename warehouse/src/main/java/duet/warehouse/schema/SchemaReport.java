package duet.warehouse.schema;

import duet.model.Units;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a schema sync did. It names objects and never quotes their definitions, which may hold secrets.
 *
 * @param applied the changes that were made, or that a dry run would try
 * @param onlyOnStandby objects that the primary lacks, and that were kept
 * @param access those of the changes that concern roles, owners, grants or policies
 * @param held tables that the primary has dropped, and that stay because so many have vanished
 * @param postponed tables that the primary has dropped or renamed too recently for the standby to follow
 */
public record SchemaReport(
        List<String> applied,
        List<Failure> failed,
        List<String> onlyOnStandby,
        List<String> access,
        List<String> held,
        List<String> postponed) {
    public static final SchemaReport EMPTY =
            new SchemaReport(List.of(), List.of(), List.of(), List.of(), List.of(), List.of());

    /** Something that the standby still lacks, or has in another form. */
    public record Failure(String object, String reason) {}

    public static String describeHeld(Collection<?> tables) {
        return "a large share of the primary's tables has vanished, so the standby keeps " + Units.some(tables)
                + ". If that is meant: duet sync-schema --allow-drops";
    }

    public SchemaReport withApplied(String change) {
        return new SchemaReport(
                Stream.concat(applied.stream(), Stream.of(change)).toList(),
                failed,
                onlyOnStandby,
                access,
                held,
                postponed);
    }

    public SchemaReport withFailure(String object, String reason) {
        return new SchemaReport(
                applied,
                Stream.concat(failed.stream(), Stream.of(new Failure(object, reason)))
                        .toList(),
                onlyOnStandby,
                access,
                held,
                postponed);
    }
}
