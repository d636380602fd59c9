package duet.cli;

import picocli.CommandLine.Command;

@Command(name = "archive", description = "Work with an archive.", subcommands = ArchiveListCommand.class)
final class ArchiveCommand {}
