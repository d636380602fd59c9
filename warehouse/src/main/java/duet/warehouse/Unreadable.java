package duet.warehouse;

import static java.util.stream.Collectors.joining;

import duet.model.DuetException;
import duet.model.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Catalog text that has no form in Unicode, such as Latin-1 bytes in an SQL_ASCII database. The server fails any query
 * that would send it, so Duet refuses that one object and goes on with the others.
 */
public final class Unreadable {
    public static final String NAME =
            "its name has bytes that are no text in the database's encoding, shown here in octal. Rename it";
    public static final String TEXT =
            "its definition or a comment has bytes that are no text in the database's encoding. Write it anew";

    /** What Java's decoders put in the place of such bytes. */
    private static final String MARK = "\uFFFD";

    private static final Set<String> STATES = Set.of("22021", "22P05");
    private static final Pattern OCTAL = Pattern.compile("\\\\[23][0-7]{2}");
    private static final String FUNCTION = """
            create or replace function pg_temp.duet_readable(text) returns text language plpgsql strict as $$
            begin
                perform convert_to($1, 'UTF8');
                return $1;
            exception when character_not_in_repertoire or untranslatable_character then
                return encode(convert_to($1, getdatabaseencoding()), 'escape');
            end $$""";

    private Unreadable() {}

    public static boolean caused(DuetException failure) {
        return STATES.contains(SqlErrors.stateOf(failure));
    }

    /** Whether text from a dump program, or a {@link #mark}ed one, had such bytes. */
    public static boolean marks(Session session, List<String> texts) {
        return !session.server().encoding().equals("UTF8") && texts.stream().anyMatch(text -> text.contains(MARK));
    }

    /** The text of a row of {@link #list}, marked if the row was spelled with escapes. */
    public static String mark(String text, ResultSet row, int columns) throws SQLException {
        return row.getMetaData().getColumnCount() > columns && row.getBoolean(columns + 1) ? text + MARK : text;
    }

    /** Whether this may be how {@link #list} has spelled a name. No relation is found under such a spelling. */
    public static boolean isStandIn(TableName name) {
        return OCTAL.matcher(name.toString()).find();
    }

    /**
     * Runs a query of this many columns outside a transaction. If it has to, it spells what is unreadable with octal
     * escapes, and adds a last column that says of each row whether that was so.
     */
    public static <T> List<T> list(
            Session session, String query, int columns, Session.RowMapper<T> mapper, Object... parameters) {
        return listIn(session, () -> {}, query, columns, mapper, parameters);
    }

    /** Likewise in a transaction, which {@code recover} takes back to a savepoint. */
    static <T> List<T> listIn(
            Session session,
            Runnable recover,
            String query,
            int columns,
            Session.RowMapper<T> mapper,
            Object... parameters) {
        try {
            return session.list(query, mapper, parameters);
        } catch (DuetException e) {
            if (!caused(e)) {
                throw e;
            }
        }
        recover.run();
        List<String> names = IntStream.range(0, columns).mapToObj(i -> "c" + i).toList();
        session.execute(FUNCTION);
        return session.list(
                "select "
                        + names.stream()
                                .map(name -> "pg_temp.duet_readable(" + name + "::text)")
                                .collect(joining(", ")) + ", pg_temp.duet_readable(q::text) <> q::text from (" + query
                        + "\n) q (" + String.join(", ", names) + ")",
                mapper,
                parameters);
    }
}
