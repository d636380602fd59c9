package duet.model;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;

/** How a part stands to the version that every destination had when it was dumped. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
    @JsonSubTypes.Type(value = PartChange.Unchanged.class, name = "unchanged"),
    @JsonSubTypes.Type(value = PartChange.Replaced.class, name = "replaced"),
    @JsonSubTypes.Type(value = PartChange.Appended.class, name = "appended"),
    @JsonSubTypes.Type(value = PartChange.Delta.class, name = "delta")
})
public sealed interface PartChange {
    /** How many of a part's pieces, from the first on, come from earlier versions. */
    int earlierOf(int pieces);

    /** Nothing was dumped. */
    record Unchanged() implements PartChange {
        @Override
        public int earlierOf(int pieces) {
            return pieces;
        }
    }

    /** All its rows were dumped. */
    record Replaced() implements PartChange {
        @Override
        public int earlierOf(int pieces) {
            return 0;
        }
    }

    /** The rows that were added to its first {@code earlier} pieces were dumped. */
    record Appended(int earlier) implements PartChange {
        @Override
        public int earlierOf(int pieces) {
            return earlier;
        }
    }

    /** Some rows of its first {@code earlier} pieces are gone. What was dumped says which, and has the new ones. */
    record Delta(int earlier) implements PartChange {
        @Override
        public int earlierOf(int pieces) {
            return earlier;
        }
    }
}
