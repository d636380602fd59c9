package duet.archive.host;

import com.google.common.collect.Maps;
import duet.model.Problem;
import java.util.Map;
import java.util.Set;

/** The configured archives by name. An agent gets them at its start, and messages can only name one. */
public record ArchiveLocations(Map<String, ArchiveLocation> byName) {
    public ArchiveLocation get(String name) {
        ArchiveLocation location = byName.get(name);
        if (location == null) {
            throw Problem.USAGE.error(
                    "there is no archive named " + name + "; the configuration has " + byName.keySet());
        }
        return location;
    }

    public Set<String> names() {
        return byName.keySet();
    }

    public ArchiveLocations of(String database) {
        return new ArchiveLocations(Maps.toMap(names(), name -> get(name).of(database)));
    }
}
