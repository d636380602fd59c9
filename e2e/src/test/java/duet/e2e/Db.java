package duet.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import duet.sandbox.Endpoint;
import java.io.ByteArrayOutputStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A plain JDBC session, as ETL or a reader would have. */
final class Db implements AutoCloseable {
    final Connection connection;

    Db(Endpoint endpoint) {
        connection = Unchecked.get(endpoint::connect);
    }

    /** As another role, whose password is its name. */
    Db(Endpoint endpoint, String role) {
        connection = Unchecked.get(
                () -> DriverManager.getConnection(endpoint.jdbcUrl().replaceFirst("\\?.*", ""), role, role));
    }

    Db run(String sql) {
        Unchecked.run(() -> {
            try (Statement statement = connection.createStatement()) {
                statement.setEscapeProcessing(false);
                statement.execute(sql);
            }
        });
        return this;
    }

    /** Each row with its columns joined by "|". */
    List<String> rows(String sql) {
        return cells(sql).stream().map(cells -> String.join("|", cells)).toList();
    }

    List<List<String>> cells(String sql) {
        return Unchecked.get(() -> {
            try (Statement statement = connection.createStatement();
                    ResultSet rows = statement.executeQuery(sql)) {
                List<List<String>> lines = new ArrayList<>();
                while (rows.next()) {
                    List<String> cells = new ArrayList<>();
                    for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                        cells.add(rows.getString(i));
                    }
                    lines.add(cells);
                }
                return lines;
            }
        });
    }

    String copyOut(String table) {
        ByteArrayOutputStream rows = new ByteArrayOutputStream();
        Unchecked.run(() -> connection
                .unwrap(org.postgresql.PGConnection.class)
                .getCopyAPI()
                .copyOut("copy " + table + " to stdout", rows));
        return rows.toString(UTF_8);
    }

    String one(String sql) {
        return String.join("\n", rows(sql));
    }

    @Override
    public void close() {
        Unchecked.run(connection::close);
    }
}
