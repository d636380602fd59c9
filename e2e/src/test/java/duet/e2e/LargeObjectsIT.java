package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class LargeObjectsIT {
    @Test
    void theyFollowTheirTablesAndTheSchemaAndOnlyTheChangedOnesTravel() {
        try (Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL))) {
            duet.configure(text -> text + "tables: {include: ['public.*']}\n");
            duet.startController();
            duet.onMain("""
                    create role clerk;
                    create table documents as select g id, lo_from_bytea(0, convert_to(repeat(md5(g::text), 100), 'UTF8')) body
                    from generate_series(1, 2000) g;
                    select lo_create(42), lo_create(43), lo_put(43, 5000000, 'sparse');
                    alter large object 42 owner to clerk;
                    grant select on large object 43 to clerk;
                    comment on large object 43 is 'the contract'""");
            duet.replicate("public.documents");
            assertSame(duet);
            assertThatThrownBy(() -> duet.onReserve("drop role clerk")).hasMessageContaining("depend on it");

            duet.onMain(
                    "select lo_put(body, 0, 'changed') from documents where id = 7; select lo_unlink(42), lo_from_bytea(0, 'new')");
            assertThat(duet.duet("verify").status()).isEqualTo(3);
            assertThat(duet.duet("sync-schema").ok()).contains("large objects: copy");
            duet.awaitDelivery();
            assertSame(duet);
            JsonNode version = Iterables.getLast(Oracle.manifests(duet.sandbox.archive()));
            assertThat(version.findParents("sha256").stream()
                            .filter(chunk -> chunk.get("folder").equals(version.get("folder")))
                            .mapToLong(chunk -> chunk.get("rows").asLong())
                            .sum())
                    .isBetween(1L, 1000L);

            List<String> before = Oracle.largeObjects(duet.sandbox.main());
            duet.stopControllers();
            duet.onMain("select lo_unlink(43), lo_create(44)");
            duet.duet("archive", "restore", "--all", "--to", "main", "--yes").ok();
            assertThat(Oracle.largeObjects(duet.sandbox.main())).isEqualTo(before);

            duet.onMain("select lo_unlink(oid) from pg_largeobject_metadata where oid::int % 2 = 0");
            duet.duet("switchover", "--to", "reserve", "--yes").ok();
            assertSame(duet);
        }
    }

    private static void assertSame(Installation duet) {
        assertThat(Oracle.largeObjects(duet.sandbox.reserve()))
                .isNotEmpty()
                .isEqualTo(Oracle.largeObjects(duet.sandbox.main()));
        duet.duet("verify").ok();
    }
}
