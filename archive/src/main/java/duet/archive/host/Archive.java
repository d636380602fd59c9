package duet.archive.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import duet.archive.host.store.EncryptedStore;
import duet.archive.host.store.Keyring;
import duet.model.Chunk;
import duet.model.DatabaseNames;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.InstallationId;
import duet.model.JobId;
import duet.model.Json;
import duet.model.Manifest;
import duet.model.Problem;
import duet.model.Secret;
import duet.model.Store;
import duet.model.TableName;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An open archive: its files, decrypted if need be, as versions, restore points and schemas. */
public final class Archive implements Closeable {
    private static final Pattern MANIFEST =
            Pattern.compile(ArchiveLayout.MANIFESTS + "/(" + ArchiveLayout.FOLDER_PATTERN + ")\\.json");
    private static final Pattern DATED = Pattern.compile("\\w+/(" + ArchiveLayout.TIME_PATTERN + ")\\.json");

    private final ArchiveLocation location;
    private final Store plain;
    private final Store files;
    private final @Nullable String keyId;
    private final Walk walk = new Walk(this);

    /** Work on an archive. */
    @FunctionalInterface
    public interface Work<T> {
        T on(Archive archive) throws IOException;
    }

    /** Connects, but reads nothing yet. */
    public Archive(ArchiveLocation location) {
        this.location = location;
        Secret secret = location.keys();
        Keyring keys = secret == null ? null : Keyring.parse(secret);
        plain = location.open();
        files = keys == null ? plain : new EncryptedStore(plain, keys);
        keyId = keys == null ? null : keys.primaryId();
    }

    /** The databases that have archives inside this one. */
    public List<String> furtherDatabases() throws IOException {
        List<String> keys = new ArrayList<>();
        plain.list(ArchiveLayout.FURTHER, file -> keys.add(file.key()));
        List<String> names = new ArrayList<>();
        for (String key : keys) {
            try (InputStream in = plain.get(key)) {
                names.add(new String(in.readNBytes(1000), UTF_8));
            }
        }
        return names;
    }

    void noteFurther(String database) throws IOException {
        plain.put(
                ArchiveLayout.FURTHER + "/" + DatabaseNames.plain(database),
                out -> out.write(database.getBytes(UTF_8)));
    }

    /** Opens an archive in this process, for the time of some work. */
    public static <T> T read(ArchiveLocation location, Work<T> work) {
        try (Archive archive = new Archive(location)) {
            archive.check();
            return work.on(archive);
        } catch (IOException e) {
            throw location.failure("read", e);
        } catch (UncheckedIOException e) {
            throw location.failure("read", requireNonNull(e.getCause()));
        }
    }

    public ArchiveLocation location() {
        return location;
    }

    /** Makes the place an archive unless it is one, and proves that it can be written. */
    public void create() throws IOException {
        create(InstallationId.UNKNOWN);
    }

    void create(InstallationId owner) throws IOException {
        Marker.write(plain, location, owner);
        check();
        noteKey();
        probe();
    }

    public InstallationId owner() throws IOException {
        return Marker.check(plain, location).owner();
    }

    /** Throws unless the archive is there and the key file has every key that was used in it. */
    void check() throws IOException {
        Marker.check(plain, location);
        for (String key : keyId == null ? List.<String>of() : keysIn(ArchiveLayout.KEYS)) {
            try {
                if (!key.endsWith(".part")) {
                    text(key);
                }
            } catch (DuetException e) {
                throw Problem.USAGE.error(
                        "wrong key file: the archive at " + location + " needs key "
                                + key.substring(key.indexOf('/') + 1) + ", which the file lacks",
                        e);
            }
        }
    }

    /** Leaves a file that only the present key decrypts, by which a wrong key file is told from damage. */
    void noteKey() throws IOException {
        if (keyId != null && plain.size(ArchiveLayout.KEYS + "/" + keyId).isEmpty()) {
            put(ArchiveLayout.KEYS + "/" + keyId, keyId);
        }
    }

    void probe() throws IOException {
        String key = ArchiveLayout.GARBAGE + "/" + JobId.random() + ".part";
        put(key, "");
        plain.delete(key);
    }

    public Store files() {
        return files;
    }

    /** The files as they are stored. */
    Store plain() {
        return plain;
    }

    public boolean has(Chunk chunk) throws IOException {
        return files.size(ArchiveLayout.keyOf(chunk)).orElse(-1) == chunk.bytes();
    }

    public InputStream open(String key) throws IOException {
        try {
            return files.get(key);
        } catch (NoSuchFileException e) {
            throw Problem.DAMAGED.error(key + " is missing from the archive at " + location, e);
        }
    }

    /** Copies a chunk, and throws afterwards unless it was whole. */
    public void copy(Chunk chunk, OutputStream out) throws IOException {
        try (InputStream in = open(ArchiveLayout.keyOf(chunk))) {
            chunk.copy(in, out, "in " + location);
            if (in.read(new byte[1]) >= 0) {
                throw Problem.DAMAGED.error(
                        "chunk " + chunk.key() + " in " + location + " is longer than the manifest says");
            }
        }
    }

    public Manifest manifest(Folder version) throws IOException {
        return manifestUnder(Integer.MAX_VALUE, version).orElseThrow();
    }

    /** Empty if its file has this many bytes or more. */
    Optional<Manifest> manifestUnder(int bytes, Folder version) throws IOException {
        byte[] json;
        try (InputStream in = open(ArchiveLayout.manifestOf(version))) {
            json = in.readNBytes(Math.min(bytes, Manifest.MOST_BYTES + 1));
        }
        return json.length < bytes ? Optional.of(parse(version, json)) : Optional.empty();
    }

    public Walk walk() {
        return walk;
    }

    /** The index comes last and goes first, so an entry without a manifest always means damage. */
    public void file(Manifest version) throws IOException {
        put(ArchiveLayout.manifestOf(version.folder()), version.toJson());
        index(version);
    }

    public void index(Manifest version) throws IOException {
        for (IndexEntry entry : IndexEntry.of(version)) {
            plain.put(entry.key(), out -> {});
        }
    }

    /** Visits all that have a manifest, in no particular order. */
    public void versions(Consumer<Folder> visitor) throws IOException {
        matches(ArchiveLayout.MANIFESTS, MANIFEST, folder -> visitor.accept(Folder.parse(folder)));
    }

    /** Visits the whole index, in no particular order. */
    public void entries(Consumer<IndexEntry> visitor) throws IOException {
        entriesIn(ArchiveLayout.TABLES, visitor);
    }

    /** Visits the entries of the table that has this {@linkplain IndexEntry#hashOf hash}. */
    public void entries(String table, Consumer<IndexEntry> visitor) throws IOException {
        entriesIn(ArchiveLayout.TABLES + "/" + table, visitor);
    }

    /** The newest entry of each of these tables that has one. */
    public Map<TableName, IndexEntry> newest(Collection<TableName> tables) throws IOException {
        Map<String, TableName> byHash = Maps.uniqueIndex(Set.copyOf(tables), IndexEntry::hashOf);
        Map<TableName, IndexEntry> newest = new HashMap<>();
        entries(entry -> {
            TableName table = byHash.get(entry.table());
            if (table != null) {
                newest.merge(table, entry, BinaryOperator.maxBy(IndexEntry.OLDEST_FIRST));
            }
        });
        return newest;
    }

    /** The times of the restore points, the schemas or the lists of garbage, oldest first. */
    public NavigableSet<Instant> times(String folder) throws IOException {
        NavigableSet<Instant> times = new TreeSet<>();
        matches(folder, DATED, time -> times.add(ArchiveLayout.TIME.parse(time, Instant::from)));
        return times;
    }

    public RestorePoint point(Instant time) throws IOException {
        return Json.read(text(ArchiveLayout.dated(ArchiveLayout.POINTS, time)), RestorePoint.class);
    }

    public String text(String key) throws IOException {
        try (InputStream in = open(key)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    void put(String key, String text) throws IOException {
        files.put(key, out -> out.write(text.getBytes(UTF_8)));
    }

    @Override
    public void close() throws IOException {
        files.close();
    }

    private static Manifest parse(Folder version, byte[] json) throws IOException {
        String key = ArchiveLayout.manifestOf(version);
        Manifest manifest;
        try {
            manifest = Manifest.read(new ByteArrayInputStream(json));
        } catch (DuetException e) {
            throw e.problem().error(key + ": " + e.getMessage(), e);
        }
        if (!manifest.folder().equals(version)) {
            throw Problem.DAMAGED.error(key + " describes " + manifest.folder());
        }
        return manifest;
    }

    private void entriesIn(String folder, Consumer<IndexEntry> visitor) throws IOException {
        plain.list(folder, file -> IndexEntry.parse(file.key()).ifPresent(visitor));
    }

    private void matches(String folder, Pattern pattern, Consumer<String> visitor) throws IOException {
        plain.list(folder, file -> {
            Matcher key = pattern.matcher(file.key());
            if (key.matches()) {
                visitor.accept(key.group(1));
            }
        });
    }

    private List<String> keysIn(String folder) throws IOException {
        List<String> keys = new ArrayList<>();
        plain.list(folder, file -> keys.add(file.key()));
        return keys;
    }
}
