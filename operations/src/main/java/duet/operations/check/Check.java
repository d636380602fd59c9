package duet.operations.check;

/** One thing that was tried, with what was found or went wrong. */
public record Check(String kind, String subject, boolean passed, double seconds, String detail) {}
