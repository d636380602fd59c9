package duet.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.collect.ImmutableMap;
import com.google.common.io.CharStreams;
import duet.model.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The --json option, and the two ways of printing a result. */
public final class Output {
    @Option(names = "--json", description = "Print the result as JSON.")
    private boolean json;

    /** Set while a command is at one of several databases. Its JSON then says which. */
    private static volatile @Nullable String database;

    static int under(String name, IntSupplier work) {
        database = name;
        try {
            return work.getAsInt();
        } finally {
            database = null;
        }
    }

    /** Tells the operator how a command is getting on. */
    public static void say(String line) {
        System.err.println(Grid.printable(line));
    }

    public boolean isJson() {
        return json;
    }

    public void print(Object result, Runnable forPeople) {
        if (json) {
            try {
                // A result may be read from a file as it is printed.
                Json.MAPPER
                        .writer()
                        .without(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
                        .writeValue(
                                CharStreams.asWriter(System.out),
                                Optional.ofNullable(database)
                                        .<Object>map(name -> ImmutableMap.of("database", name, "result", result))
                                        .orElse(result));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            System.out.println();
        } else {
            forPeople.run();
        }
    }
}
