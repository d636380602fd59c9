package duet.cli;

import picocli.CommandLine.Command;

@Command(
        name = "archive",
        description = "Work with an archive.",
        subcommands = {
            ArchiveListCommand.class,
            ArchiveRestoreCommand.class,
            ArchivePointCommand.class,
            ArchiveVerifyCommand.class,
            ArchiveExpireCommand.class,
            ArchiveKeyCommand.class,
            ArchiveDecryptCommand.class
        })
final class ArchiveCommand {}
