package duet.cli;

import duet.model.Json;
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
            System.out.println(Json.write(result));
        } else {
            forPeople.run();
        }
    }
}
