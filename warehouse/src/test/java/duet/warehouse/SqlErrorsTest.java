package duet.warehouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import duet.model.DuetException;
import duet.model.Problem;
import duet.sandbox.Cluster;
import duet.sandbox.Endpoint;
import duet.sandbox.Engine;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SqlErrorsTest {
    @Test
    void anEventTriggerThatGoesAsItIsAboutToFireUsesUpNoAttempt() {
        try (Cluster cluster = Cluster.start(Engine.POSTGRESQL, 1)) {
            Endpoint at = cluster.endpoint();
            Database database =
                    new Database("site main", at.host(), at.port(), at.database(), at.user(), at.password(), Map.of());
            try (Session session = database.connect("duet")) {
                session.execute("""
                        create function public.goes() returns event_trigger language plpgsql as 'begin end';
                        create function public.drops() returns event_trigger language plpgsql as 'begin drop function public.goes() cascade; end';
                        create event trigger a on ddl_command_end when tag in ('CREATE TABLE') execute procedure public.drops();
                        create event trigger b on ddl_command_end when tag in ('CREATE TABLE') execute procedure public.goes();
                        alter event trigger a enable always;
                        alter event trigger b enable always""");
                assertThatThrownBy(() -> session.execute("create table public.t ()"))
                        .hasMessageContaining("cache lookup failed")
                        .isInstanceOfSatisfying(
                                DuetException.class,
                                e -> assertThat(e.problem()).isEqualTo(Problem.BUSY));
            }
        }
    }
}
