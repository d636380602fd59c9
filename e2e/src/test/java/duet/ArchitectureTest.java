package duet;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses DUET = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("duet");
    /** From the top. Each may use only those below it, and those on one floor not each other. */
    private static final List<List<String>> FLOORS = List.of(
            List.of("cli"),
            List.of("operations"),
            List.of("controller|state|schedule|alerts|metrics"),
            List.of("sites|config", "agent"),
            List.of("backup", "restore", "archive"),
            List.of("formats"),
            List.of("warehouse", "transport"),
            List.of("model"));

    @Test
    void eachFloorUsesOnlyThoseBelowIt() {
        List<String> above = new ArrayList<>();
        for (List<String> floor : FLOORS) {
            above.addAll(floor);
            for (String room : floor) {
                String[] barred = above.stream()
                        .filter(other -> !other.equals(room))
                        .map(ArchitectureTest::packages)
                        .toArray(String[]::new);
                noClasses()
                        .that()
                        .resideInAPackage(packages(room))
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(barred)
                        .check(DUET);
            }
        }
        classes()
                .that()
                .resideOutsideOfPackage("duet.sandbox..")
                .should()
                .resideInAPackage(packages(String.join("|", above)))
                .check(DUET);
    }

    @Test
    void hostSideCodeUsesOnlyItsLikeAndTheModel() {
        String[] hostSide = {
            "duet..host..", "duet.agent..", "duet.transport.rpc..", "duet.transport.ssh..", "duet.model.."
        };
        noClasses()
                .that()
                .resideInAnyPackage(hostSide)
                .should()
                .dependOnClassesThat(resideInAnyPackage("duet..", "java.sql..").and(not(resideInAnyPackage(hostSide))))
                .check(DUET);
    }

    @Test
    void schedulingKnowsNoDatabase() {
        noClasses()
                .that()
                .resideInAPackage("duet.schedule..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.sql..", "org.jdbi..", "org.postgresql..", "duet.state..", "duet.warehouse..")
                .check(DUET);
    }

    private static String packages(String names) {
        return names.contains("|") ? "duet.[" + names + "].." : "duet." + names + "..";
    }
}
