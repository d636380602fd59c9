package duet.archive.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.hash.Hashing;
import duet.archive.Damage;
import duet.archive.Moment;
import duet.archive.Verification;
import duet.archive.host.scratch.Scratch;
import duet.archive.host.scratch.Sorted;
import duet.model.Chunk;
import duet.model.DuetException;
import duet.model.Folder;
import duet.model.Format;
import duet.model.JobId;
import duet.model.Json;
import duet.model.Manifest;
import duet.model.Part;
import duet.model.PartChange;
import duet.model.Piece;
import duet.model.Problem;
import duet.model.Shipping;
import duet.model.Slice;
import duet.model.SliceList;
import duet.model.Source;
import duet.model.TableDump;
import duet.model.TableName;
import duet.model.VersionId;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import duet.transport.host.ChunkLists;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What keeps a chunk in an archive, also when only a list names it. */
class ExpiryTest {
    private static final TableName SALES = TableName.parse("mart.sales");
    private static final Instant START = Instant.parse("2027-03-01T00:00:00Z");
    private static final Duration GRACE = Duration.ofDays(2);
    private static final byte[] ROWS = "rows".getBytes(UTF_8);

    @TempDir
    private Path folder;

    private Archive archive;
    private Chunk rows;
    private SliceList list;

    @BeforeEach
    void fileAVersionWithAList() throws IOException {
        archive = new Archive(new ArchiveLocation(
                folder.toString(),
                null,
                null,
                null,
                new Retention(Duration.ZERO, 0, 0, 0, GRACE),
                null,
                Shipping.AUTO));
        archive.create();
        rows = chunk(1);
        List<Slice> slices = List.of(new Slice(0, "sdw1", List.of(rows)));
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        list = SliceList.of("cdw", ChunkLists.write(rows.folder(), "0-list.zst", slices, packed), slices);
        archive.files().put(ArchiveLayout.keyOf(list.list()), packed::writeTo);
        Filer.file(archive, version(1, list));
    }

    @Test
    void aListedChunkIsKeptWhileInUseAndCollectedAGraceLater() throws IOException {
        archive.file(version(2, list));
        assertThat(expire(10)).isEqualTo(new Expired(1, List.of(), 0, 0));
        assertThat(expire(20)).isEqualTo(new Expired(0, List.of(), 0, 0));
        assertThat(damage()).isEmpty();

        archive.file(version(3, slice(3)));
        long both = rows.bytes() + list.list().bytes();
        assertThat(expire(30)).isEqualTo(new Expired(1, List.of(), 0, both));
        assertThat(expire(31)).isEqualTo(new Expired(0, List.of(), 0, both));
        assertThat(archive.has(rows)).isTrue();
        assertThat(expire(32)).isEqualTo(new Expired(0, List.of(), both, 0));
        assertThat(pathOf(rows).getParent()).doesNotExist();
        assertThat(folder.resolve(ArchiveLayout.GARBAGE)).isEmptyDirectory();
        assertThat(damage()).isEmpty();
    }

    @Test
    void aChunkThatCameBackIntoUseOutlivesItsGrace() throws IOException {
        archive.file(version(2, slice(2)));
        assertThat(expire(10).waitingBytes()).isPositive();
        archive.file(version(3, list));

        assertThat(expire(20).freedBytes()).isZero();
        assertThat(damage()).isEmpty();
    }

    @Test
    void anUploadThatWasListedAsGarbageGetsANewGraceWhenItsVersionExpires() throws IOException {
        Slice slow = slice(2);
        assertThat(expire(10).waitingBytes()).isEqualTo(ROWS.length);
        archive.file(version(2, slow));
        archive.file(version(3, list));

        assertThat(expire(20)).isEqualTo(new Expired(2, List.of(), 0, ROWS.length));
        assertThat(expire(22).freedBytes()).isEqualTo(ROWS.length);
    }

    @Test
    void aVersionThatIsFiledDuringTheExpiryKeepsItsChunks() throws IOException {
        archive.file(version(2, slice(2)));
        assertThat(expire(10).waitingBytes()).isPositive();
        try (Scratch scratch = new Scratch()) {
            Sorted<Folder> before = scratch.sorted(Orders.VERSIONS);
            archive.versions(before::add);
            Garbage garbage = new Garbage(archive, scratch, before, day(20));
            assertThat(garbage.measure().due()).isPositive();
            archive.file(version(3, list));

            assertThat(garbage.sweep(before)).isEqualTo(new Garbage.Bytes(0, 0));
        }
        assertThat(damage()).isEmpty();
    }

    @Test
    void aVersionThatTheIndexLacksDisplacesNone() throws IOException {
        archive.put(ArchiveLayout.manifestOf(folderOf(2)), version(2, slice(2)).toJson());

        assertThat(expire(10)).isEqualTo(new Expired(0, List.of(), 0, 0));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anUnreadableListOrManifestBlocksTheExpiry(boolean ofTheList) throws IOException {
        archive.file(version(2, list));
        Files.writeString(
                ofTheList ? pathOf(list.list()) : folder.resolve(ArchiveLayout.manifestOf(folderOf(2))), "rot");

        assertThatThrownBy(() -> expire(10)).hasMessageContaining("nothing was expired");
        assertThat(archive.manifest(folderOf(1)).names()).containsExactly(SALES);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void damageToAListOrItsChunkIsFoundInEveryVersionAndMended(boolean ofTheList, @TempDir Path elsewhere)
            throws IOException {
        archive.file(version(2, list));
        archive.file(version(3, slice(3)));
        Archive other = new Archive(ArchiveLocation.plain(elsewhere));
        Mender.mend(other, archive, folderOf(2));
        Chunk lost = ofTheList ? list.list() : rows;
        Files.delete(pathOf(lost));

        assertThat(damage())
                .allMatch(damage -> damage.reason().contains(lost.key()))
                .extracting(Damage::version)
                .containsExactly(folderOf(1), folderOf(2));
        Moment moment = Moment.at(archive, day(2));
        assertThatThrownBy(() -> moment.requireChunks(List.of(moment.table(SALES))))
                .hasMessageContainingAll("nothing was changed", lost.key());
        assertThatThrownBy(() -> Filer.file(archive, version(4, list)))
                .isInstanceOfSatisfying(
                        DuetException.class, e -> assertThat(e.problem()).isEqualTo(Problem.INCOMPLETE));
        Mender.mend(archive, other, folderOf(1));
        assertThat(damage()).isEmpty();
    }

    private Expired expire(int day) throws IOException {
        return new Expiry(archive, day(day), false).run(version -> {});
    }

    private List<Damage> damage() throws IOException {
        List<Damage> found = new ArrayList<>();
        Verification.run(archive, (done, total) -> {}, found::add);
        return found;
    }

    private Path pathOf(Chunk chunk) {
        return folder.resolve(ArchiveLayout.keyOf(chunk));
    }

    private Slice slice(int version) throws IOException {
        return new Slice(0, "sdw1", List.of(chunk(version)));
    }

    private Chunk chunk(int version) throws IOException {
        Chunk chunk = new Chunk(
                folderOf(version),
                "0-0-0.zst",
                1,
                1,
                ROWS.length,
                Hashing.sha256().hashBytes(ROWS).toString());
        archive.files().put(ArchiveLayout.keyOf(chunk), out -> out.write(ROWS));
        return chunk;
    }

    private static Manifest version(int number, Piece piece) {
        Relation table = Json.read(
                "{\"name\": \"mart.sales\", \"kind\": \"TABLE\", \"structure\": {}, \"owner\": \"etl\"}",
                Relation.class);
        Part part = new Part(
                SALES,
                List.of(),
                null,
                null,
                new Format.CopyText(null, null),
                new PartChange.Replaced(),
                List.of(piece));
        return new Manifest(
                folderOf(number),
                new Source("main", day(number), 2, "UTF8", List.of()),
                List.of(UUID.randomUUID()),
                List.of(new TableDump(new Shape(List.of(table), List.of()), List.of(part), null)),
                List.of(),
                List.of(),
                List.of(),
                List.of());
    }

    private static Folder folderOf(int version) {
        return new Folder(new VersionId(1, version), new JobId("0123456789abcdef"));
    }

    private static Instant day(int number) {
        return START.plus(Duration.ofDays(number));
    }
}
