package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class RoundtripIT {
    @Test
    void eachTableGetsItsVerdictAndFilesThatStartProgramsAreLeftOut(@TempDir Path folder) throws Exception {
        Files.writeString(folder.resolve("1.sql"), """
                select an error;
                create table exact as select 1 id;
                create table refused as select 'abs(int)'::regprocedure::oid::regproc f;
                create table spoiled as select 1 id""");
        Files.writeString(
                folder.resolve("2.sql"), "create table left_out (id int); copy left_out from program 'echo 1';");
        try (Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL))) {
            Roundtrip roundtrip = new Roundtrip(duet);
            assertThat(verdicts(roundtrip.run(folder)))
                    .isEqualTo(Map.of(
                            "public.exact", Roundtrip.Verdict.EXACT,
                            "public.refused", Roundtrip.Verdict.REFUSED_BY_NAME,
                            "public.spoiled", Roundtrip.Verdict.EXACT));
            duet.onReserve("update spoiled set id = 2");
            assertThat(verdicts(roundtrip.judge())).containsEntry("public.spoiled", Roundtrip.Verdict.DIFFERENT);
        }
    }

    private static Map<String, Roundtrip.Verdict> verdicts(Map<String, Roundtrip.Result> results) {
        return Maps.transformValues(results, Roundtrip.Result::verdict);
    }
}
