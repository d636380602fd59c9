package duet.cli;

/** What scripts can rely on. */
public final class ExitStatus {
    public static final int DONE = 0;
    public static final int FAILED = 1;
    public static final int USAGE = 2;
    public static final int DIFFERENCE = 3;
    public static final int TIMED_OUT = 4;

    private ExitStatus() {}
}
