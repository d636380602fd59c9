package duet.model;

import com.google.common.collect.ImmutableSet;
import java.util.List;
import java.util.Set;

/** The hosts of a site's acting coordinator and of its acting segments, the latter by content id. */
public record Topology(String coordinator, List<String> segmentHosts) {
    /** The content id of the coordinator, and of a plain PostgreSQL server. */
    public static final int COORDINATOR = -1;

    public int segments() {
        return segmentHosts.size();
    }

    /** The segment here that takes a slice, which may come from a site with more segments or fewer. */
    public int segmentFor(int sliceSegment) {
        return sliceSegment == COORDINATOR || segmentHosts.isEmpty() ? COORDINATOR : sliceSegment % segments();
    }

    public String hostOf(int segment) {
        return segment == COORDINATOR ? coordinator : segmentHosts.get(segment);
    }

    public Set<String> hosts() {
        return ImmutableSet.<String>builder()
                .add(coordinator)
                .addAll(segmentHosts)
                .build();
    }
}
