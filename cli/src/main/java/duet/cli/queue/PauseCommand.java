package duet.cli.queue;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import duet.cli.ConfiguredCommand;
import duet.cli.ExitStatus;
import duet.cli.Output;
import duet.cli.StatusScreen;
import duet.config.Config;
import duet.config.Spelling;
import duet.model.Problem;
import duet.model.Stage;
import duet.schedule.Lane;
import duet.state.Pauses;
import duet.state.StateDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "pause",
        description =
                "Start no more jobs: at all, in one stage, or for one destination. Running jobs finish, and requests wait.")
public class PauseCommand extends ConfiguredCommand {
    @Option(names = "--stage", paramLabel = "STAGE", description = "Only backup, transport, restore or archive.")
    private @Nullable Stage stage;

    @Option(names = "--destination", paramLabel = "NAME", description = "Only this standby or archive.")
    private @Nullable String destination;

    @Mixin
    private Output output;

    @Command(name = "resume", description = "Undo a pause: all of it, or that of one stage or destination.")
    public static final class Resume extends PauseCommand {
        @Override
        void change(Pauses pauses, List<Lane> lanes) {
            pauses.resume(lanes);
        }
    }

    void change(Pauses pauses, List<Lane> lanes) {
        pauses.pause(lanes);
    }

    @Override
    protected final int run(Config config) {
        // Any site may become a standby while the pause lasts.
        List<Lane> all = Lane.all(config.sites().keySet(), config.archives().names());
        List<Lane> chosen = all.stream()
                .filter(lane -> stage == null || lane.stage() == stage)
                .filter(lane -> destination == null || lane.destination().equals(destination))
                .toList();
        if (chosen.isEmpty()) {
            Set<String> names =
                    Sets.union(config.sites().keySet(), config.archives().names());
            throw Problem.USAGE.error(
                    destination == null || names.contains(destination)
                            ? "no such work. There is " + StatusScreen.describe(all)
                            : "--destination: expected one of " + String.join(", ", names)
                                    + Spelling.suggest(destination, names));
        }
        try (StateDatabase state = openState(config)) {
            Pauses pauses = new Pauses(state);
            List<Lane> resumed = new ArrayList<>(pauses.all());
            change(pauses, chosen);
            List<Lane> paused = pauses.all();
            resumed.removeAll(paused);
            output.print(
                    ImmutableMap.of("paused", paused, "resumed", resumed),
                    () -> System.out.println((resumed.isEmpty()
                                    ? ""
                                    : "Resumed: " + StatusScreen.describe(resumed) + "\n")
                            + (paused.isEmpty() ? "Nothing is paused." : "Paused: " + StatusScreen.describe(paused))));
        }
        return ExitStatus.DONE;
    }
}
