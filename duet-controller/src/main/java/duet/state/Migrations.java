package duet.state;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.model.TextFiles;
import duet.warehouse.Database;
import java.util.Arrays;
import java.util.function.Function;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;

/** Brings the state database's tables up to this release. */
public final class Migrations {
    private static final String FOLDER = "duet/state";

    private Migrations() {}

    /** Returns how many migrations it applied. */
    @CanIgnoreReturnValue
    public static int apply(Database database) {
        return use(database, flyway -> flyway.migrate().migrationsExecuted);
    }

    /** The SQL that {@link #apply} would run. */
    public static String pendingSql(Database database) {
        return use(
                database,
                flyway -> Arrays.stream(flyway.info().pending())
                        .map(migration -> "create schema if not exists %1$s;\nset search_path = %1$s;\n"
                                        .formatted(StateDatabase.schemaOf(database))
                                + TextFiles.resource(Migrations.class, migration.getScript()))
                        .collect(joining("\n")));
    }

    /** Removes all that is stored about a scratch database. */
    public static void drop(Database database) {
        try (StateDatabase state = new StateDatabase(database, "duet migration", null)) {
            state.read(db -> db.execute("drop schema if exists " + StateDatabase.schemaOf(database) + " cascade"));
        }
    }

    private static <T> T use(Database database, Function<Flyway, T> work) {
        try {
            return work.apply(Flyway.configure()
                    .dataSource(database.dataSource("duet migration"))
                    .schemas(StateDatabase.schemaOf(database))
                    .locations("classpath:" + FOLDER)
                    .load());
        } catch (FlywayException e) {
            throw database.unreachable(e);
        }
    }
}
