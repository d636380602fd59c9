package duet.operations.install;

import static java.util.stream.Collectors.joining;

import duet.config.Config;
import duet.model.DuetException;
import duet.model.Problem;
import duet.sites.Census;
import duet.sites.Site;
import duet.sites.Sites;
import duet.warehouse.ClusterDatabases;
import duet.warehouse.Session;
import duet.warehouse.SqlErrors;
import duet.warehouse.site.SiteRecord;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Creates a database on the standbys that lack it, with the primary's encoding and locale. */
public final class MissingDatabases {
    private static final String APPLICATION = "duet init";
    private final Sites sites;
    private final Map<String, List<String>> scripts = new LinkedHashMap<>();

    public MissingDatabases(Config config, Sites sites) {
        this.sites = sites;
        List<Site> lacking =
                sites.all().stream().filter(MissingDatabases::lacks).toList();
        if (lacking.isEmpty()) {
            return;
        }
        List<Site> having =
                sites.all().stream().filter(site -> !lacking.contains(site)).toList();
        Census census = Census.ofAll(having);
        String first = Home.of(config).primary();
        Site primary = having.stream()
                .filter(site -> census.isBlank()
                        ? site.name().equals(first)
                        : census.standing(site)
                                .filter(found -> found.record().role() == SiteRecord.Role.PRIMARY)
                                .isPresent())
                .findFirst()
                .orElseThrow(
                        () -> Problem.USAGE.error(
                                "site " + lacking.get(0).name() + " has no database "
                                        + lacking.get(0).config().database().name()
                                        + ", and Duet creates one only on a standby. Correct the name or, if no site has its data, create it on the primary. Any other site must become the primary first"));
        lacking.forEach(site -> scripts.put(
                site.name(),
                primary.sessions()
                        .call(model -> ClusterDatabases.createSql(
                                site.config().database().name(), model))));
    }

    public boolean isEmpty() {
        return scripts.isEmpty();
    }

    public String script() {
        return scripts.entrySet().stream()
                .map(site -> "-- In site " + site.getKey() + ", where Duet is then installed\n"
                        + String.join(";\n", site.getValue()) + ";\n")
                .collect(joining());
    }

    public void create(Consumer<String> report) {
        scripts.forEach((site, script) -> {
            try (Session server = ClusterDatabases.connectBeside(sites.databaseOf(site), APPLICATION)) {
                ClusterDatabases.create(server, script);
            }
            report.accept("site " + site + ": created the database");
        });
    }

    private static boolean lacks(Site site) {
        try {
            site.sessions().run(session -> {});
            return false;
        } catch (DuetException e) {
            if (!SqlErrors.isMissingDatabase(e)) {
                throw e;
            }
            return true;
        }
    }
}
