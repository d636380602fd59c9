package duet.warehouse.schema;

import java.util.List;
import java.util.stream.Stream;

/**
 * What a schema sync did. It names objects and never quotes their definitions, which may hold secrets.
 *
 * @param applied the changes that were made, or that a dry run would try
 * @param onlyOnStandby objects that the primary lacks, and that were kept
 */
public record SchemaReport(List<String> applied, List<Failure> failed, List<String> onlyOnStandby) {
    /** Something that the standby still lacks, or has in another form. */
    public record Failure(String object, String reason) {}

    public SchemaReport withApplied(String change) {
        return new SchemaReport(
                Stream.concat(applied.stream(), Stream.of(change)).toList(), failed, onlyOnStandby);
    }

    public SchemaReport withFailure(String object, String reason) {
        return new SchemaReport(
                applied,
                Stream.concat(failed.stream(), Stream.of(new Failure(object, reason)))
                        .toList(),
                onlyOnStandby);
    }
}
