package duet.model;

/** The one place that quotes for a POSIX shell. */
public final class Shell {
    private Shell() {}

    public static String quote(String word) {
        return "'" + word.replace("'", "'\\''") + "'";
    }
}
