package duet.cli;

/** What scripts can rely on. */
final class ExitStatus {
    static final int DONE = 0;
    static final int FAILED = 1;
    static final int USAGE = 2;
    static final int DIFFERENCE = 3;
    static final int TIMED_OUT = 4;

    private ExitStatus() {}
}
