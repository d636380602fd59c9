package duet.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import duet.sandbox.Engine;
import duet.sandbox.SandboxOptions;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class MembershipsIT {
    private static final String MEMBERSHIPS = """
            select roleid::regrole::text, member::regrole::text, grantor::regrole::text, admin_option, inherit_option, set_option
            from pg_auth_members order by 1, 2, 3""";

    @Test
    void eachGrantorsMembershipIsCarriedAndRevokedOnItsOwn() {
        try (Installation duet = new Installation(SandboxOptions.of(Engine.POSTGRESQL))) {
            assumeTrue(duet.release() >= 16, "a role is a member only once");
            for (String change : List.of(
                    """
                    create role readers; create role head; create role deputy; create role ann;
                    grant readers to head with admin option;
                    grant readers to deputy with admin option granted by head;
                    grant readers to ann with set false granted by deputy;
                    grant readers to ann with inherit false;
                    create role founder createrole; set role founder; create role founded""",
                    "grant readers to head with inherit false",
                    "revoke readers from ann granted by deputy; alter role ann noinherit",
                    "revoke readers from head cascade")) {
                duet.onMain(change);
                duet.duet("sync-schema").ok();
                assertThat(duet.askReserve(MEMBERSHIPS)).as(change).isEqualTo(duet.askMain(MEMBERSHIPS));
            }
            assertThat(duet.duet("sync-schema").ok()).contains("0 applied");
        }
    }
}
