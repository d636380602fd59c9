package duet.warehouse.shape;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import duet.model.TableName;
import duet.sandbox.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class ScenariosTest {
    @TestFactory
    Stream<DynamicTest> theStandbyEqualsThePrimary() throws IOException {
        List<Path> files;
        try (Stream<Path> all = Files.list(Path.of("src/test/resources/scenarios"))) {
            files = all.filter(file -> file.toString().matches(".*(" + System.getProperty("scenario", "") + ").*"))
                    .sorted()
                    .toList();
        }
        return Arrays.stream(Engine.values()).filter(Engine::installed).flatMap(engine -> {
            TwoSites sites = new TwoSites(engine);
            Scenario scenario = new Scenario(sites.primary.endpoint(), sites.standby.endpoint(), new Direct(sites));
            return files.stream()
                    .map(file -> DynamicTest.dynamicTest(engine + " " + file.getFileName(), () -> {
                        try {
                            scenario.play(Files.readString(file));
                        } catch (AssertionError e) {
                            System.out.println(
                                    "FAILED " + engine + " " + file.getFileName() + " " + e.getMessage() + "\nEND");
                            throw e;
                        } finally {
                            scenario.cleanUp();
                        }
                    }));
        });
    }

    private record Direct(TwoSites sites) implements Scenario.Replication {
        @Override
        public void copy(List<String> tables, boolean together) throws Exception {
            for (List<String> group : Lists.partition(tables, together ? tables.size() : 1)) {
                follow(sites.copy(group.stream().map(TableName::parse).toList(), List.of()), 3);
            }
        }

        @Override
        public void drop(String table) throws Exception {
            follow(sites.copy(List.of(), List.of(TableName.parse(table))), 3);
        }

        private void follow(ReshapeOutcome outcome, int depth) throws Exception {
            assertThat(depth).as("follow-ups end: " + outcome).isPositive();
            if (!outcome.followUps().isEmpty()) {
                follow(sites.copy(List.copyOf(outcome.followUps()), List.of()), depth - 1);
            }
        }
    }
}
