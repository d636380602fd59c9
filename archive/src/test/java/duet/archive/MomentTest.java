package duet.archive;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.archive.host.Archive;
import duet.archive.host.ArchiveLocation;
import duet.model.Drop;
import duet.model.Folder;
import duet.model.Format;
import duet.model.JobId;
import duet.model.Json;
import duet.model.Manifest;
import duet.model.Part;
import duet.model.PartChange;
import duet.model.Source;
import duet.model.TableDump;
import duet.model.TableName;
import duet.model.VersionId;
import duet.model.shape.Relation;
import duet.model.shape.Shape;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MomentTest {
    private static final Instant START = Instant.parse("2027-03-01T00:00:00Z");

    @TempDir
    private Path folder;

    private Archive archive;

    @BeforeEach
    void create() throws IOException {
        archive = new Archive(ArchiveLocation.plain(folder));
        archive.create();
    }

    @Test
    void aPlanPassesOverRowsThatWereSetAsideAndTablesThatWereDropped() throws IOException {
        file(1, UUID.randomUUID(), List.of(table("s.a", ""), table("s.b", ""), table("s.gone", "")), List.of());
        file(2, Manifest.BEFORE_RESTORE, List.of(table("s.a", ""), table("s.only", "")), List.of());
        file(3, UUID.randomUUID(), List.of(), List.of(new Drop(TableName.parse("s.gone"), "etl")));

        assertThat(planAt(Instant.MAX)).containsExactly("s.a 1.1", "s.b 1.1", "s.only 1.2");
        assertThat(planAt(START.plusSeconds(2))).containsExactly("s.a 1.2", "s.b 1.1", "s.gone 1.1", "s.only 1.2");
    }

    @Test
    void manifestsThatAreTooLargeToHoldComeBackWhole() throws IOException {
        String large = "x".repeat(5 << 20);
        List<TableDump> tables = List.of(table("s.a", large), table("s.b", "b"), table("s.c", large));
        Manifest group = file(1, UUID.randomUUID(), tables.subList(0, 2), List.of());
        Manifest single = file(2, UUID.randomUUID(), tables.subList(2, 3), List.of());

        List<Archived> plan = Moment.at(archive, Instant.MAX).tables(table -> true);

        assertThat(Lists.transform(plan, table -> Json.digest(table.table())))
                .isEqualTo(Lists.transform(tables, Json::digest));
        assertThat(Lists.transform(plan, table -> Json.digest(table.version())))
                .isEqualTo(Lists.transform(List.of(group, group, single), Json::digest));
    }

    private List<String> planAt(Instant time) throws IOException {
        return Lists.transform(
                Moment.at(archive, time).tables(table -> true),
                table -> table.name() + " " + table.folder().version());
    }

    @CanIgnoreReturnValue
    private Manifest file(int number, UUID request, List<TableDump> tables, List<Drop> drops) throws IOException {
        Manifest version = new Manifest(
                new Folder(new VersionId(1, number), JobId.random()),
                new Source("main", START.plusSeconds(number), 0, "UTF8", List.of()),
                List.of(request),
                tables,
                drops,
                List.of(),
                List.of(),
                List.of());
        archive.file(version);
        return version;
    }

    private static TableDump table(String name, String fingerprint) {
        Relation table = Json.read(
                Json.write(Map.of("name", name, "kind", "TABLE", "structure", Map.of(), "owner", "etl")),
                Relation.class);
        Part part = new Part(
                table.name(),
                List.of(),
                fingerprint,
                null,
                new Format.CopyText(null, null),
                new PartChange.Replaced(),
                List.of());
        return new TableDump(new Shape(List.of(table), List.of()), List.of(part), null);
    }
}
