package duet.warehouse;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.net.HostAndPort;
import duet.model.DuetException;
import duet.model.Opinions;
import duet.model.Problem;
import java.time.Duration;
import java.util.List;

/** Finds the host that serves a database which has several. The driver would take the first that is writable, even a deposed one. */
final class HostInCharge {
    /** How long the other hosts may take to show that they have taken over from one that answers. */
    private static final Duration SECOND_OPINION = Duration.ofSeconds(1);

    private record Claim(Database host, Lineage lineage) {}

    private HostInCharge() {}

    static Database of(Database database, String applicationName) {
        List<Claim> claims = Opinions.of(
                        database.candidates(),
                        host -> ask(host, applicationName),
                        SECOND_OPINION,
                        HostInCharge::explain)
                .stream()
                .sorted(comparing((Claim claim) -> claim.lineage().timeline()).reversed())
                .toList();
        Claim latest = claims.get(0);
        for (Claim other : Iterables.skip(claims, 1)) {
            if (!other.lineage().cluster().equals(latest.lineage().cluster())
                    || other.lineage().equals(latest.lineage())) {
                throw Problem.UNAVAILABLE.error(database.label() + " takes writes on both " + addressOf(latest.host())
                        + " and " + addressOf(other.host())
                        + ", and neither has taken over from the other. Stop one, or take it out of the configuration");
            }
        }
        return latest.host();
    }

    /** A host that is in charge and lacks the database says more than those that are away. */
    private static DuetException explain(List<DuetException> failures) {
        return failures.stream()
                .filter(SqlErrors::isMissingDatabase)
                .findFirst()
                .orElseGet(() -> Problem.UNAVAILABLE.error(
                        failures.stream().map(DuetException::getMessage).collect(joining("; "))));
    }

    private static Claim ask(Database host, String applicationName) {
        try (Session session = host.connect(applicationName)) {
            session.limitStatementsTo(Duration.ofSeconds(10));
            if (session.one("select pg_is_in_recovery()", row -> row.getBoolean(1))) {
                throw Problem.UNAVAILABLE.error(host.label() + " at " + addressOf(host) + " is a replica");
            }
            return new Claim(host, Lineage.of(session));
        }
    }

    private static HostAndPort addressOf(Database host) {
        return HostAndPort.fromParts(host.host(), host.port());
    }
}
