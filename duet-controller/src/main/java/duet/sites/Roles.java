package duet.sites;

import java.util.List;

/** The primary, and all other sites, as of one epoch. */
public record Roles(Site primary, long epoch, List<Site> standbys) {}
