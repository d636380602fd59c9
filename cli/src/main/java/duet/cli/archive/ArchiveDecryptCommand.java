package duet.cli.archive;

import com.google.common.collect.Iterables;
import duet.archive.host.Archive;
import duet.archive.host.ArchiveLayout;
import duet.archive.host.ArchiveLocation;
import duet.archive.host.IndexEntry;
import duet.archive.host.Orders;
import duet.archive.host.scratch.Scratch;
import duet.archive.host.scratch.Sorted;
import duet.cli.ConfiguredCommand;
import duet.cli.ExitStatus;
import duet.config.Config;
import duet.model.DatabaseNames;
import duet.model.Folder;
import duet.model.Manifest;
import duet.model.TableName;
import duet.model.Units;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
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
        Path folder = config.isFurther() ? into.resolve(DatabaseNames.folder(config.database())) : into;
        int copied = Archive.read(config.archives().get(archives.one(config)), from -> copy(from, folder));
        System.out.println("Copied " + Units.count(copied, "version") + " to " + folder + ".");
        return ExitStatus.DONE;
    }

    /** The schemas stay behind, because they hold password hashes. */
    private int copy(Archive from, Path place) throws IOException {
        try (Scratch scratch = new Scratch();
                Archive to = new Archive(ArchiveLocation.plain(place.toAbsolutePath()))) {
            Sorted<Folder> versions = scratch.sorted(Orders.VERSIONS);
            if (tables.isEmpty()) {
                from.versions(versions::add);
            }
            for (TableName table : tables) {
                from.entries(IndexEntry.hashOf(table), entry -> versions.add(entry.version()));
            }
            to.create();
            for (Folder folder : versions) {
                Manifest version = from.manifest(folder);
                from.walk().chunks(version.pieces(), chunk -> {
                    if (!to.has(chunk)) {
                        to.files().put(ArchiveLayout.keyOf(chunk), out -> from.copy(chunk, out));
                    }
                });
                to.file(version);
            }
            return Iterables.size(versions);
        }
    }
}
