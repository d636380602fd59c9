package duet.config;

import com.google.common.net.HostAndPort;
import duet.warehouse.Database;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Reads how to log in to a database. */
final class Logins {
    private static final Value<HostAndPort> ADDRESS =
            new Value<>("a host name or address, with or without a :port", text -> {
                try {
                    return Optional.of(HostAndPort.fromString(text))
                            .filter(address ->
                                    Value.HOST.parser().apply(address.getHost()).isPresent());
                } catch (IllegalArgumentException e) {
                    return Optional.empty();
                }
            });

    private Logins() {}

    static Database ofState(Section section) {
        return read("the state database", section, List.of(section.require("host", ADDRESS)));
    }

    static Database ofSite(String site, Section section) {
        List<HostAndPort> hosts = section.oneOrMore("host", ADDRESS);
        return read("site " + site, section, hosts.isEmpty() ? List.of(section.require("host", ADDRESS)) : hosts);
    }

    private static Database read(String label, Section section, List<HostAndPort> hosts) {
        Map<String, String> parameters = new TreeMap<>();
        section.optional(
                        "sslmode",
                        Value.oneOf(List.of("disable", "allow", "prefer", "require", "verify-ca", "verify-full")))
                .ifPresent(mode -> parameters.put("sslmode", mode));
        for (String key : List.of("sslrootcert", "sslcert", "sslkey")) {
            section.file(key).ifPresent(file -> parameters.put(key, file.toString()));
        }
        int port = section.get("port", Value.PORT, 5432);
        List<HostAndPort> addresses = hosts.stream()
                .map(host -> host.withDefaultPort(port))
                .distinct()
                .toList();
        return new Database(
                label,
                addresses.get(0).getHost(),
                addresses.get(0).getPort(),
                section.require("name", Value.TEXT),
                section.require("user", Value.TEXT),
                section.secret("password").orElse(null),
                parameters,
                addresses.subList(1, addresses.size()));
    }
}
