package duet.sandbox;

import com.google.common.collect.ImmutableList;
import java.nio.file.Path;
import java.util.List;

/** A folder that one host's servers see in the place of another, in a mount namespace of their own. */
record Mount(Path folder, Path at) {
    /** The start of a command line. Only root can do without a user namespace. */
    List<String> prefix() {
        return ImmutableList.<String>builder()
                .add(Tools.find("unshare", "util-linux"), "--mount")
                .addAll(Account.ROOT ? List.of() : List.of("--map-current-user", "--keep-caps"))
                .add("sh", "-c", "mount --bind \"$0\" \"$1\" && shift && exec \"$@\"", folder.toString(), at.toString())
                .build();
    }
}
