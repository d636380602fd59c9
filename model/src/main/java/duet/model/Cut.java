package duet.model;

import org.jspecify.annotations.Nullable;

/** News from a dump that is still running: the next chunk of one slice or, with none, the end of that slice. */
public record Cut(
        TableName part, int segment, String host, @Nullable Chunk chunk) {}
