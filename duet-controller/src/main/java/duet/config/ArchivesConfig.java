package duet.config;

import com.google.common.collect.Maps;
import duet.archive.host.ArchiveLocation;
import duet.archive.host.ArchiveLocations;
import java.util.Set;

/** Reads the archives. */
final class ArchivesConfig {
    private ArchivesConfig() {}

    static ArchiveLocations read(Section all, Set<String> sites) {
        return new ArchiveLocations(Maps.toMap(all.names(Value.NAME), name -> {
            if (sites.contains(name)) {
                throw all.error(name, "expected a name that no site has");
            }
            return all.section(name, archive -> new ArchiveLocation(archive.require("directory", Value.REMOTE_PATH)));
        }));
    }
}
