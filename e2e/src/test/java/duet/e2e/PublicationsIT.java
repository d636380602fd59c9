package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class PublicationsIT {
    private static final String PUBLISHED = """
            select p.pubname, pubowner::regrole, puballtables, pubinsert, pubdelete, obj_description(p.oid, 'pg_publication'), tablename <<15 , attnames, rowfilter>> <<18 , pubgencols>>
            from pg_publication p left join pg_publication_tables t on t.pubname = p.pubname and schemaname <> 'duet' order by 1, 7""";

    @Test
    void theyMoveWithThePrimarysRoleAndStopNothing() {
        try (Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL))) {
            duet.startController();
            String publications = duet.dialect(PUBLISHED);
            duet.onMain(duet.dialect("""
                    create role feeder;
                    create schema mart;
                    create table mart.sales (id int primary key, secret text);
                    create table public.log (id int, line text);
                    insert into mart.sales values (1, 'a');
                    create publication everything for all tables;
                    create publication marts <<15 for tables in schema mart>> <<18 with (publish_generated_columns = stored)>>;
                    create publication some_rows for table public.log <<15 (id) where (id > 5)>> with (publish = 'insert');
                    alter publication some_rows owner to feeder;
                    comment on publication marts is 'for the lake'"""));
            String published = duet.askMain(publications);
            duet.replicate("mart.sales", "public.log");
            duet.eventually(() ->
                    assertThat(duet.askMain("select count(*) from duet.queue")).isEqualTo("0"));
            duet.duet("sync-schema").ok();
            assertThat(duet.askReserve(publications)).isEmpty();

            duet.duet("switchover", "--to", "reserve", "--yes").ok();
            assertThat(duet.askReserve(publications)).isEqualTo(published);
            assertThat(duet.askMain(publications)).isEmpty();

            try (Db standby = duet.main().run("set default_transaction_read_only = off")) {
                standby.run("create publication everything for all tables");
            }
            duet.stopControllers();
            assertThat(duet.duet("failover", "--to", "main", "--yes").err()).contains("Fenced site reserve");
            assertThat(duet.askMain(publications)).isEqualTo(published);
            assertThat(duet.askReserve(publications)).isEmpty();

            duet.onMain(
                    "create table public.codes (id int unique); create table public.uses (id int references public.codes (id)); insert into public.codes values (1)");
            duet.startController();
            duet.enqueue("public.codes");
            duet.eventually(() -> assertThat(
                            duet.duet("archive", "list", "public.codes").out())
                    .contains("public.codes"));
            duet.onMain("insert into public.codes values (2)");
            duet.duet("archive", "restore", "public.codes", "--to", "main", "--yes")
                    .ok();
            assertThat(duet.askMain(
                            "select id, (select relreplident from pg_class where relname = 'codes') from public.codes"))
                    .as("a published table without a replica identity, which TRUNCATE cannot empty")
                    .isEqualTo("1|d");
            published = duet.askMain(publications);

            duet.onMain("alter table public.log add twice int generated always as (id * 2) stored");
            duet.duet("archive", "restore", "public.log", "--to", "main", "--yes")
                    .ok();
            assertThat(duet.askMain(publications))
                    .as("after a restore that rebuilds a table")
                    .isEqualTo(published);
        }
    }
}
