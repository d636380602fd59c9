package duet.formats.rows.host;

/** Follows a stream of COPY data, to count its rows and to tell where they end. */
interface RowEnds {
    /** Takes the bytes up to {@code to}, or only to the first row's end at or after {@code enough}. Returns where it stopped. */
    int take(byte[] bytes, int from, int enough, int to);

    /** How many have ended so far. */
    long rows();

    boolean atRowEnd();
}
