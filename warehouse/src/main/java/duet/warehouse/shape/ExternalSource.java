package duet.warehouse.shape;

import static java.util.stream.Collectors.joining;

import duet.model.Sql;
import duet.model.shape.Relation;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A Greenplum 6 external table's entry in pg_exttable, for which the server has no printing function. */
record ExternalSource(
        boolean writable, String location, String execution, String format, String formatOptions, String trailer) {
    /** SQL for the array that {@link #of} reads, from pg_exttable x. */
    static final String FIELDS =
            """
            array[x.writable::text,
                  coalesce('EXECUTE ' || quote_literal(nullif(x.command, '')), 'LOCATION ('
                      || (select string_agg(quote_literal(u), ', ') from unnest(x.urilocation) u) || ')'),
                  x.execlocation[1], x.fmttype::text, x.fmtopts,
                  coalesce(' OPTIONS (' || %s || ')', '')
                      || ' ENCODING ' || quote_literal(pg_encoding_to_char(x.encoding))
                      || case when not x.logerrors then ''
                              when 'error_log_persistent=true' = any (x.options) then ' LOG ERRORS PERSISTENTLY'
                              else ' LOG ERRORS' end
                      || coalesce(' SEGMENT REJECT LIMIT ' || x.rejectlimit::text
                                  || case x.rejectlimittype when 'r' then ' ROWS' else ' PERCENT' end, '')]
            """.formatted(Catalog.optionList("array_remove(x.options, 'error_log_persistent=true')", " "));

    // The catalog does not escape quotes in these values, so a value ends at a quote that a space or the end follows.
    private static final Pattern OPTION = Pattern.compile("(\\S+) '(.*?)'(?= |$)", Pattern.DOTALL);

    static ExternalSource of(List<String> fields) {
        return new ExternalSource(
                Boolean.parseBoolean(fields.get(0)),
                fields.get(1),
                fields.get(2),
                fields.get(3),
                fields.get(4),
                fields.get(5));
    }

    /** Whether CREATE must say WEB for the clauses that {@link #sql} made. */
    static boolean isWeb(String sql) {
        return sql.startsWith("EXECUTE") || sql.startsWith("LOCATION ('http");
    }

    Relation.Kind kind() {
        return writable ? Relation.Kind.WRITABLE_EXTERNAL_TABLE : Relation.Kind.EXTERNAL_TABLE;
    }

    /** The clauses of CREATE EXTERNAL TABLE between the columns and the distribution. */
    String sql() {
        return location + (writable ? "" : onClause()) + " FORMAT " + formatClause() + trailer;
    }

    private String onClause() {
        String[] parts = execution.split(":", 2);
        return switch (parts[0]) {
            case "HOST" -> " ON HOST " + Sql.literal(parts[1]);
            case "PER_HOST" -> " ON HOST";
            case "MASTER_ONLY" -> " ON MASTER";
            case "SEGMENT_ID" -> " ON SEGMENT " + parts[1];
            case "TOTAL_SEGS" -> " ON " + parts[1];
            default -> "";
        };
    }

    private String formatClause() {
        Matcher options = OPTION.matcher(formatOptions);
        if (format.equals("b")) {
            return options.results()
                    .map(option -> Sql.identifier(option.group(1).replace("<gpx20>", " ")) + " = "
                            + Sql.literal(option.group(2)))
                    .collect(joining(", ", "'custom' (", ")"));
        }
        String escaped = options.replaceAll(
                option -> Matcher.quoteReplacement(option.group(1) + " " + Sql.literal(option.group(2))));
        return (format.equals("c") ? "'csv' (" : "'text' (") + escaped + ")";
    }
}
