package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.ObjectArrays;
import duet.sandbox.Engine;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** A restore over a primary's table loses no row and breaks no key. */
class RestoreOverPrimaryIT extends OnBothEngines {
    @Test
    void theRowsThatItReplacesAreArchivedButAreNotTheNewest() {
        duet.onMain(sql("create table @.t as select 1 id"));
        duet.replicate(table("t"));
        duet.duet("pause").ok();
        duet.onMain(sql("insert into @.t values (2)"));
        Matcher time =
                Pattern.compile("--at (\\S+)").matcher(restore(table("t")).err());
        assertThat(time.find()).isTrue();
        restore(table("t")).ok();
        assertThat(duet.askMain(sql("select id from @.t"))).isEqualTo("1");
        duet.duet("resume").ok();
        restore(table("t"), "--at", time.group(1), "--as", table("saved")).ok();
        assertThat(duet.askMain(sql("select sum(id) from @.saved"))).isEqualTo("3");
        duet.assertSettled(schema);
    }

    @Test
    void oneThatWouldLeaveOrphansIsRefusedWithTheTablesToRestore() {
        assumeTrue(engine == Engine.POSTGRESQL, "Greenplum enforces no foreign key");
        duet.onMain(sql("""
                create table @.customers (id int primary key);
                create table @.orders (customer int constraint placed_by references @.customers) partition by list (customer);
                create table @.all_orders partition of @.orders default;
                insert into @.customers values (1);
                insert into @.orders values (1);
                select duet.enqueue_group(array['@.customers', '@.orders'])"""));
        duet.awaitDelivery();
        duet.onMain(
                sql(
                        "insert into @.customers values (2); insert into @.orders values (2); delete from @.orders where customer = 1; delete from @.customers where id = 1"));
        for (String one : List.of("customers", "orders")) {
            Cli.Result refused = restore(table(one));
            assertThat(refused.status()).isEqualTo(1);
            assertThat(refused.err()).contains("placed_by", sql("together: @.customers @.orders"));
        }
        assertThat(duet.askMain(sql("select id from @.customers join @.orders on id = customer")))
                .isEqualTo("2");

        restore(table("customers"), table("orders")).ok();
        assertThat(duet.askMain(sql("select id from @.customers join @.orders on id = customer")))
                .isEqualTo("1");
        duet.assertSettled(schema);
    }

    private Cli.Result restore(String... arguments) {
        return duet.duet(ObjectArrays.concat(
                new String[] {"archive", "restore", "--to", "main", "--yes"}, arguments, String.class));
    }
}
