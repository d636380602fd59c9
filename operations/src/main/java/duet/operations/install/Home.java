package duet.operations.install;

import com.google.common.collect.Lists;
import duet.config.Config;
import duet.sites.Census;
import duet.sites.Roles;
import duet.sites.Site;
import duet.sites.Sites;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a database that is new to Duet takes over from the home database.
 *
 * @param id null for the home database itself, and until Duet is installed there
 */
record Home(@Nullable String id, String primary, List<String> formerPrimaries) {
    static Home of(Config config) {
        if (config.isFurther()) {
            try (Sites sites = new Sites(config.home(), "duet init")) {
                if (!Census.ofAll(sites.all()).isBlank()) {
                    Roles roles = sites.roles();
                    return new Home(
                            sites.identity().id(), roles.primary().name(), Lists.transform(roles.former(), Site::name));
                }
            }
        }
        return new Home(null, config.firstPrimary(), List.of());
    }
}
