package duet;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureTest {
    private static final JavaClasses DUET = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("duet");
    private static final List<String> STAGES =
            List.of("duet.backup..", "duet.transport", "duet.restore..", "duet.archive..");
    private static final List<String> CONTROLLER = List.of(
            "duet.alerts..",
            "duet.archiving..",
            "duet.check..",
            "duet.cli..",
            "duet.compare..",
            "duet.metrics..",
            "duet.config..",
            "duet.controller..",
            "duet.failover..",
            "duet.schedule..",
            "duet.sites..",
            "duet.state..");

    @ParameterizedTest
    @ValueSource(strings = {"duet.backup..", "duet.restore..", "duet.archive..", "duet.transport.."})
    void stagesKnowNeitherEachOtherNorTheController(String stage) {
        Stream<String> others =
                STAGES.stream().filter(other -> !other.equals(stage) && !other.equals("duet.transport"));
        noClasses()
                .that()
                .resideInAPackage(stage)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(Stream.concat(others, CONTROLLER.stream()).toArray(String[]::new))
                .check(DUET);
    }

    @Test
    void hostSideCodeImportsNoControllerSideCode() {
        noClasses()
                .that()
                .resideInAnyPackage("duet..host..", "duet.agent..", "duet.transport.rpc..", "duet.transport.ssh..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(Stream.concat(
                                CONTROLLER.stream(),
                                Stream.of(
                                        "duet.backup",
                                        "duet.transport",
                                        "duet.restore",
                                        "duet.archive",
                                        "duet.warehouse..",
                                        "java.sql.."))
                        .toArray(String[]::new))
                .check(DUET);
    }

    @Test
    void schedulingImportsNeitherPicocliNorJdbc() {
        noClasses()
                .that()
                .resideInAPackage("duet.schedule..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "picocli..", "java.sql..", "org.jdbi..", "org.postgresql..", "duet.state..", "duet.warehouse..")
                .check(DUET);
    }
}
