package duet.cli.archive;

import duet.archive.host.Archive;
import duet.archive.host.ArchiveLayout;
import duet.archive.host.ArchiveLocation;
import duet.archive.host.SideBySide;
import duet.cli.ConfiguredCommand;
import duet.cli.ExitStatus;
import duet.config.Config;
import duet.model.Folder;
import duet.model.Manifest;
import duet.model.TableName;
import duet.model.Units;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "decrypt",
        description =
                "Copy versions, decrypted, into a directory, which is then an archive that zstd and psql can read.")
final class ArchiveDecryptCommand extends ConfiguredCommand {
    @Parameters(paramLabel = "TABLE", description = "Default: all.")
    private List<TableName> tables = List.of();

    @Option(names = "--into", paramLabel = "DIR", required = true, description = "Where to write.")
    private Path into;

    @Mixin
    private ArchiveChoice archives;

    @Override
    protected boolean changes() {
        return false;
    }

    @Override
    protected int run(Config config) {
        int copied = Archive.read(config.archives().get(archives.one(config)), this::copy);
        System.out.println("Copied " + Units.count(copied, "version") + " to " + into + ".");
        return ExitStatus.DONE;
    }

    /** The schemas stay behind, because they hold password hashes. */
    private int copy(Archive from) throws IOException {
        Set<Folder> versions = new HashSet<>(tables.isEmpty() ? from.versions() : List.of());
        for (TableName table : tables) {
            from.entries(table).forEach(entry -> versions.add(entry.version()));
        }
        try (Archive to = new Archive(ArchiveLocation.plain(into.toAbsolutePath()))) {
            to.create();
            for (Folder folder : versions) {
                Manifest version = from.manifest(folder);
                SideBySide.forEach(version.chunks().toList(), chunk -> {
                    if (!to.has(chunk)) {
                        to.files().put(ArchiveLayout.keyOf(chunk), out -> from.copy(chunk, out));
                    }
                });
                to.file(version);
            }
        }
        return versions.size();
    }
}
