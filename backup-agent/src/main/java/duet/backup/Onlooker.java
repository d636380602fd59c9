package duet.backup;

import duet.model.Cut;
import duet.model.Manifest;

/** Follows a large dump while it runs. The dump holds its locks meanwhile, so neither method may wait. */
public interface Onlooker {
    /** The version as it will be, without its views, and with no chunks yet in the slices that are being dumped. */
    void planned(Manifest outline);

    void cut(Cut cut);
}
