package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import duet.sandbox.Endpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;

/** Runs the SQL in examples/, with the templates filled in as dbt and Airflow would. */
@Tag("long")
class EtlExamplesIT extends OnBothEngines {
    @BeforeEach
    void createTables() {
        for (String name : List.of("sales", "orders", "lines")) {
            duet.onMain(sql("create table @.new_%1$s as select generate_series(1, 7) n; create table @.%1$s (n int)"
                    .formatted(name)));
        }
    }

    @Test
    void thePsqlScriptEnqueuesUnderItsRunsName() throws IOException {
        Endpoint main = duet.sandbox.main();
        ProcessBuilder psql = new ProcessBuilder(
                "sh",
                "-c",
                "printf %s \"$0\" | psql -v ON_ERROR_STOP=1 -v \"run=it's night\" \"$1\"",
                example("psql/refresh_sales.sql"),
                main.url());
        psql.environment().putAll(main.environment());
        Cli.run(psql).ok();
        assertArrived("it's night", table("sales"), "7");
    }

    @Test
    void theDbtHookEnqueuesTheTableThatWasRenamedIntoPlace() throws IOException {
        Map<String, Map<String, String>> project = new Yaml().load(example("dbt/dbt_project.yml"));
        String hook = project.get("models")
                .get("+post-hook")
                .replaceFirst("\\{\\{ this.*?}}", "\"" + schema + "\".\"sales\"")
                .replace("{{ invocation_id }}", "1");
        duet.onMain(sql("begin; alter table @.sales rename to backup; alter table @.new_sales rename to sales;") + hook
                + "; commit");
        assertArrived("dbt 1", table("sales"), "7");
    }

    @Test
    void theAirflowTaskEnqueuesAGroup() throws IOException {
        duet.onMain(example("airflow/refresh_orders.py").split("\"\"\"")[1].replace("%(run)s", "'airflow 1'"));
        assertArrived("airflow 1", table("lines") + "," + table("orders"), "14");
    }

    private String example(String file) throws IOException {
        return Files.readString(Path.of("../examples", file))
                .replace("mart.", table(""))
                .replace("staging.", table("new_"));
    }

    private void assertArrived(String run, String tables, String rows) {
        duet.awaitDelivery();
        assertThat(duet.askState(sql("select run, tables from request where tables[1] like '@.%'")))
                .isEqualTo(run + "|{" + tables + "}");
        assertThat(duet.askReserve(sql("select sum(row_count) from duet.freshness where table_name like '@.%'")))
                .isEqualTo(rows);
    }
}
