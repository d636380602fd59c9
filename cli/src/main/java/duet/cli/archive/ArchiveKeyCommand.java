package duet.cli.archive;

import static java.util.Objects.requireNonNull;

import duet.archive.host.store.Keyring;
import duet.cli.ExitStatus;
import duet.model.Secret;
import duet.model.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "key",
        description =
                "Make a key file, or add a new key to one. The new key encrypts from then on, and the old ones still decrypt.")
final class ArchiveKeyCommand implements Callable<Integer> {
    @Parameters(paramLabel = "FILE", description = "The key file.")
    private Path file;

    @Override
    public Integer call() throws IOException {
        boolean exists = Files.exists(file);
        Path target = exists ? file.toRealPath() : file.toAbsolutePath();
        Secret keys = Keyring.withNewKey(exists ? Optional.of(new Secret(TextFiles.read(target))) : Optional.empty());
        // Only its owner can read a temporary file. The old keys must survive a crash at any point.
        Path next = Files.createTempFile(requireNonNull(target.getParent()), "duet-key", ".part");
        try {
            Files.writeString(next, keys.value() + "\n", StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            if (exists) {
                PosixFileAttributes old = Files.readAttributes(target, PosixFileAttributes.class);
                Files.setOwner(next, old.owner());
                Files.getFileAttributeView(next, PosixFileAttributeView.class).setGroup(old.group());
                Files.setPosixFilePermissions(next, old.permissions());
            }
            Files.move(next, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(next);
        }
        System.out.println("Key " + Keyring.parse(keys).primaryId() + " is in " + file
                + ". Keep a copy outside both sites, then restart the controller.");
        return ExitStatus.DONE;
    }
}
