package duet;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.targetOwner;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import duet.warehouse.SearchPath;
import duet.warehouse.Session;
import duet.warehouse.Unreadable;
import duet.warehouse.code.Reader;
import duet.warehouse.code.Readers;
import duet.warehouse.dialect.Capability;
import duet.warehouse.dialect.Dialect;
import duet.warehouse.dialect.Phrase;
import duet.warehouse.dialect.PinnedSettings;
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

    /** The demo plays a user's ETL. */
    @Test
    void onlyTheWarehouseSendsSqlToASite() {
        noClasses()
                .that()
                .resideOutsideOfPackage("duet.warehouse..")
                .and()
                .doNotHaveSimpleName("DemoEtl")
                .should()
                .accessTargetWhere(targetOwner(belongToAnyOf(
                                Session.class, SearchPath.class, Reader.class, Readers.class, Unreadable.class))
                        .and(target(nameMatching("execute|executeAll|update|forEach|list|one|union|runUsersCode"))))
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Phrase.class, Capability.class)
                .check(DUET);
    }

    /** A check may show people what a server is. */
    @Test
    void onlyTheDialectKnowsEnginesAndVersions() {
        noClasses()
                .that()
                .resideOutsideOfPackage("duet.warehouse.dialect")
                .and()
                .doNotHaveSimpleName("Releases")
                .should()
                .accessTargetWhere(targetOwner(type(Dialect.class))
                        .and(not(target(nameMatching("recognise|has|sql|render|printsLike")))))
                .orShould()
                .dependOnClassesThat(resideInAnyPackage("duet.warehouse.dialect")
                        .and(not(belongToAnyOf(Dialect.class, Phrase.class, Capability.class, PinnedSettings.class))))
                .check(DUET);
    }

    private static String packages(String names) {
        return names.contains("|") ? "duet.[" + names + "].." : "duet." + names + "..";
    }
}
