package duet.model.shape;

import static java.util.Comparator.comparing;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.collect.Lists;
import duet.model.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One entry of pg_class, with everything that hangs on it.
 *
 * @param parents what it inherits from, in order; a partition's parent is in its structure instead
 * @param customPrivileges whether anything was ever granted or revoked on the relation as a whole; if so, the owner's
 *     own privileges are among the grants
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Relation(
        TableName name,
        Kind kind,
        Structure structure,
        List<Column> columns,
        List<TableName> parents,
        String owner,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean customPrivileges,
        List<Grant> grants,
        List<Feature> features) {
    /** The kinds that Duet can copy. */
    public enum Kind {
        TABLE,
        VIEW,
        MATERIALIZED_VIEW,
        FOREIGN_TABLE,
        EXTERNAL_TABLE,
        WRITABLE_EXTERNAL_TABLE,
        SEQUENCE,
        IDENTITY_SEQUENCE,
        LARGE_OBJECTS;

        public boolean isView() {
            return this == VIEW || this == MATERIALIZED_VIEW;
        }

        public boolean isSequence() {
            return this == SEQUENCE || this == IDENTITY_SEQUENCE;
        }

        public boolean isExternal() {
            return this == EXTERNAL_TABLE || this == WRITABLE_EXTERNAL_TABLE;
        }
    }

    public Relation {
        columns = Omitted.orEmpty(columns);
        parents = Omitted.orEmpty(parents);
        grants = Omitted.orEmpty(grants);
        features = Omitted.orEmpty(features);
    }

    public boolean isPartitioned() {
        return structure.partitionKey() != null;
    }

    public boolean isPartition() {
        return structure.partitionOf() != null;
    }

    public Relation withColumns(List<Column> others) {
        return new Relation(name, kind, structure, others, parents, owner, customPrivileges, grants, features);
    }

    public Relation withFeatures(List<Feature> others) {
        return new Relation(name, kind, structure, columns, parents, owner, customPrivileges, grants, others);
    }

    public Relation withoutParents() {
        return new Relation(name, kind, structure, columns, List.of(), owner, customPrivileges, grants, features);
    }

    /** Its features, with the defaults and NOT NULLs that are stored with the columns for brevity. */
    public List<Feature> allFeatures() {
        List<Feature> all = new ArrayList<>(features);
        for (Column column : columns) {
            if (column.defaultValue() != null) {
                all.add(Feature.of(Feature.Kind.DEFAULT, column.name(), column.defaultValue()));
            }
            if (column.notNull()) {
                all.add(Feature.of(Feature.Kind.NOT_NULL, column.name(), ""));
            }
        }
        all.sort(comparing(Feature::kind));
        return all;
    }

    public boolean holdsRows() {
        return kind == Kind.MATERIALIZED_VIEW
                ? features.stream().noneMatch(feature -> feature.kind() == Feature.Kind.UNPOPULATED)
                : (kind == Kind.TABLE || kind == Kind.LARGE_OBJECTS) && !isPartitioned();
    }

    /** Empty unless this very relation holds rows. */
    public Optional<StoredTable> stored() {
        if (!holdsRows()) {
            return Optional.empty();
        }
        List<Column> stored = columns.stream()
                .filter(column -> !String.valueOf(column.generation()).endsWith(" VIRTUAL"))
                .toList();
        Distribution distribution = structure.distribution();
        return Optional.of(new StoredTable(
                name,
                Lists.transform(stored, Column::name),
                stored.stream().anyMatch(Column::computed),
                storage(),
                distribution == null ? Placement.LOCAL : distribution.placement(),
                distribution == null ? 0 : distribution.segments()));
    }

    /** On Greenplum, also true of a materialized view that is stored that way. */
    public boolean isAppendOptimized() {
        return structure.distribution() != null && structure.accessMethod() != null;
    }

    private Storage storage() {
        return switch (kind) {
            case MATERIALIZED_VIEW -> Storage.MATERIALIZED_VIEW;
            case LARGE_OBJECTS -> Storage.LARGE_OBJECTS;
            default -> isAppendOptimized() ? Storage.APPEND_OPTIMIZED : Storage.HEAP;
        };
    }
}
