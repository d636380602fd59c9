package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class CollationsIT {
    @Test
    void checkNamesWhatWouldSortDifferently() {
        try (Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL))) {
            assumeTrue(
                    duet.askMain("select count(*) from pg_collation where collname = 'sv-x-icu'")
                            .equals("1"),
                    "built without ICU");
            duet.onMain("create table public.names (name text collate \"sv-x-icu\", other text collate \"de-x-icu\");"
                    + " create collation public.own from \"C\"; create domain public.word as text collate public.own");
            assertThat(duet.duet("check").ok()).contains("collations in main and reserve: the same");

            duet.onReserve("delete from pg_collation where collname = 'sv-x-icu'");
            // The library reports another version for another language's rules.
            duet.onReserve(
                    "alter collation \"de-x-icu\" rename to spare; alter collation \"ja-x-icu\" rename to \"de-x-icu\"");
            String locale = duet.release() >= 17 ? "datlocale" : "daticulocale";
            duet.onReserve(
                    duet.dialect(
                            "<<15 update pg_database set datlocprovider = 'i', " + locale
                                    + " = 'sv', datcollversion = null>> <<16 , daticurules = '&b < a'>> <<15 where datname = current_database()>>"));

            Cli.Result result = duet.duet("check");
            assertThat(result.status()).isEqualTo(3);
            assertThat(result.out())
                    .containsPattern("collation pg_catalog.\"sv-x-icu\" is '[\\d.]+' in main and 'missing' in reserve")
                    .containsPattern("collation pg_catalog.\"de-x-icu\" is '[\\d.]+' in main and '[\\d.]+' in reserve")
                    .contains(duet.dialect("<<15 provider is 'libc' in main and 'ICU' in reserve>>"))
                    .contains(duet.dialect("<<15 and 'sv' in reserve>>"))
                    .contains(duet.dialect("<<16 ICU rules is '' in main and '&b < a' in reserve>>"));
        }
    }
}
