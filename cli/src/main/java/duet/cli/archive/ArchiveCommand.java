package duet.cli.archive;

import picocli.CommandLine.Command;

@Command(
        name = "archive",
        description = "Work with an archive.",
        subcommands = {
            ArchiveListCommand.class,
            ArchiveRestoreCommand.class,
            ArchiveExportCommand.class,
            ArchivePointCommand.class,
            ArchiveVerifyCommand.class,
            ArchiveExpireCommand.class,
            ArchiveKeyCommand.class,
            ArchiveDecryptCommand.class
        })
public final class ArchiveCommand {}
