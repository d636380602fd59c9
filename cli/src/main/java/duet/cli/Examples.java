package duet.cli;

import static java.util.stream.Collectors.joining;

import duet.model.TextFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Gives each command's help the lines of examples.txt that run it. */
final class Examples {
    private static final String SECTION = "examples";

    private Examples() {}

    static void addTo(CommandLine duet) {
        List<String> sections = new ArrayList<>(duet.getHelpSectionKeys());
        sections.add(sections.indexOf(CommandLine.Model.UsageMessageSpec.SECTION_KEY_FOOTER_HEADING), SECTION);
        duet.setHelpSectionKeys(sections);
        Map<String, CommandLine.IHelpSectionRenderer> renderers = new HashMap<>(duet.getHelpSectionMap());
        renderers.put(SECTION, help -> of(help.commandSpec()));
        duet.setHelpSectionMap(renderers);
    }

    private static String of(CommandSpec command) {
        return command.subcommands().isEmpty()
                ? TextFiles.resource(Examples.class, "examples.txt")
                        .lines()
                        .filter(line -> (" " + line + " ").matches(".*[ (]" + command.qualifiedName() + "[ )].*"))
                        .collect(joining("\n  ", "\nExamples:\n  ", "\n"))
                : "";
    }
}
