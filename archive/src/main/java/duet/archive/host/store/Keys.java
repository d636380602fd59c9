package duet.archive.host.store;

import com.google.common.base.Ascii;
import duet.model.Problem;
import java.util.regex.Pattern;

/** What all stores assume of keys. */
final class Keys {
    private static final Pattern KEY = Pattern.compile("\\w[\\w.-]*(/\\w[\\w.-]*)*");

    private Keys() {}

    /** No key leads out of its store, and none needs escaping in a URL. */
    static String check(String key) {
        if (!isValid(key)) {
            throw Problem.DAMAGED.error("'" + Ascii.truncate(key, 100, "...") + "' is not a key in an archive");
        }
        return key;
    }

    static boolean isValid(String key) {
        return KEY.matcher(key).matches();
    }

    /** Whether the key lies below the top folders, in one that should go with its last file. */
    static boolean hasOwnFolder(String key) {
        return key.indexOf('/') != key.lastIndexOf('/');
    }
}
