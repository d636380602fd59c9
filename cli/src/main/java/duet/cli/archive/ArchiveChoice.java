package duet.cli.archive;

import duet.archive.host.ArchiveLocation;
import duet.config.Config;
import duet.model.Problem;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The --archive option. */
final class ArchiveChoice {
    @Option(
            names = "--archive",
            paramLabel = "NAME",
            description = "Only this archive. Default: all of them or, to read from, the first.")
    private @Nullable String name;

    Map<String, ArchiveLocation> all(Config config) {
        if (config.archives().byName().isEmpty()) {
            throw Problem.USAGE.error("the configuration has no archives");
        }
        return name == null
                ? config.archives().byName()
                : Map.of(name, config.archives().get(name));
    }

    String one(Config config) {
        return all(config).keySet().iterator().next();
    }
}
