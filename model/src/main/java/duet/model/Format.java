package duet.model;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How a part's chunks spell its rows, with what that way needs to know. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes(@JsonSubTypes.Type(value = Format.CopyText.class, name = "copy-text"))
public sealed interface Format {
    /**
     * COPY's text format.
     *
     * @param marks for each file of an append-optimized table, the highest ctid on each segment
     */
    record CopyText(@Nullable Map<Integer, List<String>> marks) implements Format {}
}
