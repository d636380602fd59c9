package duet.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.io.CharStreams;
import duet.model.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import picocli.CommandLine.Option;

/** The --json option, and the two ways of printing a result. */
public final class Output {
    @Option(names = "--json", description = "Print the result as JSON.")
    private boolean json;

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
                        .writeValue(CharStreams.asWriter(System.out), result);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            System.out.println();
        } else {
            forPeople.run();
        }
    }
}
