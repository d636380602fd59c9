package duet.formats;

import duet.model.TableName;

/** A row belongs on another segment here than on the primary, as happens with an enum key. */
public final class Misplaced extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private final transient TableName root;

    public Misplaced(TableName root) {
        this.root = root;
    }

    public TableName root() {
        return root;
    }
}
