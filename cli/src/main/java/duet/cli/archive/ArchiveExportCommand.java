package duet.cli.archive;

import static java.util.Comparator.comparing;

import com.google.common.base.Suppliers;
import duet.archive.Moment;
import duet.archive.host.Archive;
import duet.cli.ConfiguredCommand;
import duet.cli.ExitStatus;
import duet.cli.Grid;
import duet.cli.Output;
import duet.config.Config;
import duet.model.Problem;
import duet.model.Sql;
import duet.model.TableName;
import duet.operations.restore.Export;
import duet.sites.Census;
import duet.sites.Site;
import duet.sites.Sites;
import duet.warehouse.site.SiteRecord;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "export",
        description = "Write archived tables as COPY text, whatever their format, with a file for each table or leaf.")
final class ArchiveExportCommand extends ConfiguredCommand {
    @Parameters(paramLabel = "TABLE", arity = "1..*", description = "schema.table, with double quotes as in SQL.")
    private List<TableName> tables = List.of();

    @Option(names = "--into", paramLabel = "DIR", required = true, description = "Where to write.")
    private Path into;

    @Option(
            names = "--through",
            paramLabel = "SITE",
            description =
                    "The site whose server reads files, binary rows and deltas. Default: one that answers, a standby first.")
    private @Nullable String through;

    @Mixin
    private TimeChoice time;

    @Mixin
    private ArchiveChoice archives;

    @Mixin
    private Output output;

    @Override
    protected boolean changes() {
        return false;
    }

    @Override
    protected Extent extent() {
        return Extent.ONE;
    }

    @Override
    protected int run(Config config) {
        String name = archives.one(config);
        Instant at = time.at();
        try (Sites sites = openSites(config)) {
            Supplier<Site> site =
                    through == null ? Suppliers.memoize(() -> anyOf(sites)) : Suppliers.ofInstance(sites.get(through));
            List<Export.Written> written = Archive.read(
                    config.archives().get(name),
                    archive -> new Export(name, archive, site, into).of(Moment.of(archive, at, time.point()), tables));
            output.print(
                    written,
                    () -> new Grid("FILE", "VERSION", "ROWS", "COLUMNS")
                            .print(
                                    written,
                                    file -> List.of(
                                            file.file(),
                                            file.version(),
                                            file.rows(),
                                            Sql.identifiers(file.columns()))));
            return ExitStatus.DONE;
        }
    }

    private static Site anyOf(Sites sites) {
        return Census.ofThoseAwake(sites.all()).records().stream()
                .min(comparing(site -> site.role() == SiteRecord.Role.PRIMARY))
                .map(site -> sites.get(site.name()))
                .orElseThrow(
                        () -> Problem.UNAVAILABLE.error(
                                "only a server can turn files, binary rows or deltas into text, and no site with Duet answers. Name one with --through"));
    }
}
