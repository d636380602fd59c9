package duet.operations.deep;

import duet.config.Config;
import duet.model.Problem;
import duet.operations.check.Check;
import duet.operations.check.Checks;
import duet.sites.Sites;
import duet.state.StateDatabase;
import duet.state.StateOwner;
import java.util.List;
import java.util.function.Consumer;

/** Shows on an installation's own servers that each kind of table arrives as it is. It touches none of their databases. */
public record DeepCheck(Config config, Sites home) {
    private static final String KIND = "scenario";

    public List<Check> run(Consumer<Check> onEach) {
        Checks checks = new Checks(onEach);
        checks.run("scratch", "database", () -> {
            if (home.roles().standbys().isEmpty()) {
                throw Problem.USAGE.error("there is no standby to play the scenarios on");
            }
            try (ScratchDatabase scratch = new ScratchDatabase(config, home)) {
                scratch.start();
                playAll(scratch.config(), checks);
                return scratch.config().database() + " is dropped again";
            }
        });
        return checks.results();
    }

    private static void playAll(Config scratch, Checks checks) {
        try (Sites sites = new Sites(scratch, "duet check");
                StateDatabase state = StateOwner.open(scratch, "duet check")) {
            Player player = new Player(scratch, sites, sites.roles(), state);
            Script.all().stream()
                    .filter(script -> !player.stepsOf(script).isEmpty())
                    .forEach(script -> checks.run(KIND, script.name(), () -> player.play(script)));
        }
    }
}
