package duet.warehouse.shape;

/** What other packages need to know about expressions that a server printed. */
public final class PrintedSql {
    private PrintedSql() {}

    /** The statement in a form whose expressions the next server will print just as the first one did. */
    public static String faithful(String statement) {
        return SqlText.faithful(statement);
    }
}
