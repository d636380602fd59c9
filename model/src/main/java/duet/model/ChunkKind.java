package duet.model;

/** What a stream of COPY data holds, which its chunks' names tell. */
public enum ChunkKind {
    TEXT(""),
    /** Rows in COPY's binary format, without its header and trailer. */
    BINARY("-binary"),
    /** COPY text that says which rows of a heap have vanished. */
    KEYS("-keys");

    private final String mark;

    ChunkKind(String mark) {
        this.mark = mark;
    }

    /** The start of the names of a stream's chunks. */
    public String stem(String stream) {
        return stream + mark;
    }

    static boolean holdsKeys(Piece piece) {
        return piece.files().stream().anyMatch(chunk -> chunk.file().contains(KEYS.mark));
    }
}
