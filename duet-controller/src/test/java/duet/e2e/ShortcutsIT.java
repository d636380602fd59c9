package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The sizes at which rows take a quicker way: small tables go through files, and a large one's stages overlap. */
class ShortcutsIT extends OnBothEngines {
    @Test
    void smallTablesArriveWholeUnderTheDefaultThreshold() {
        reconfigure(text -> text.replace("small_table: 0\n", ""));
        duet.onMain(sql("""
                create table @.odd as select n, E'tab\\t\\\\.\\nline' || n as t from generate_series(1, 500) n;
                create table @.empty (n int);
                create table @.copies (n int) [[distributed replicated]];
                insert into @.copies values (1), (null)"""));
        duet.replicate(table("odd"), table("empty"), table("copies"));
        duet.onMain(sql("update @.odd set t = null where n % 2 = 0"));
        duet.replicate(table("odd"));
        duet.assertSettled(schema);
    }

    @Test
    void aLargeTableArrivesWholeTheFirstTimeAndAfterAChange() {
        duet.onMain(sql("create table @.big as select n, repeat(md5(n::text), 8) t from generate_series(1, 300000) n"));
        duet.replicate(table("big"));
        duet.onMain(sql("delete from @.big where n % 10 = 0"));
        duet.replicate(table("big"));
        assertThat(duet.askReserve(sql("select count(*) from @.big"))).isEqualTo("270000");
        duet.assertSettled(schema);
    }
}
