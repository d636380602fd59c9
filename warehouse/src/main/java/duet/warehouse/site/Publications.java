package duet.warehouse.site;

import com.google.common.collect.Lists;
import duet.model.DuetException;
import duet.model.Problem;
import duet.model.Sql;
import duet.warehouse.Session;
import duet.warehouse.Unreadable;
import duet.warehouse.dialect.Capability;
import duet.warehouse.dialect.Phrase;
import duet.warehouse.shape.Operators;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * PostgreSQL's publications. A standby must not publish what Duet loads, so it only keeps the statements that make the
 * primary's, until it is promoted.
 */
public final class Publications {
    private static final String CREATE = "create publication ";
    private static final String WHOLE = """
            select pubname::text, statement from pg_publication p, lateral (values
                (1, format('create publication %%I%%s', pubname, case when puballtables then ' for all tables' end)),
                (2, format('alter publication %%I set (publish = %%L%%s)', pubname,
                           concat_ws(', ', case when pubinsert then 'insert' end, case when pubupdate then 'update' end,
                                     case when pubdelete then 'delete' end, case when pubtruncate then 'truncate' end), %s)),
                (2, case when row_to_json(p) ->> 'pubgencols' = 's'
                    then format('alter publication %%I set (publish_generated_columns = stored)', pubname) end),
                (3, 'comment on publication ' || quote_ident(pubname) || ' is ' || quote_literal(obj_description(p.oid, 'pg_publication'))),
                (4, format('alter publication %%I owner to %%I', pubname, pg_get_userbyid(pubowner)))) s (place, statement)
            where statement is not null order by pubname, place, statement""";
    private static final String TABLES = """
            select pubname::text, format('alter publication %%I add table only %%s', pubname, prrelid::regclass) %s
            from pg_publication_rel r join pg_publication p on p.oid = prpubid""";

    /** One of the statements that make a publication. */
    public record Step(String name, String sql) {
        public String object() {
            return "publication " + name;
        }
    }

    private Publications() {}

    /** Those that the site has now, in an order in which they can be run. */
    public static List<Step> read(Session site) {
        if (!site.has(Capability.PUBLICATIONS)) {
            return List.of();
        }
        return Stream.of(
                        WHOLE.formatted(site.sql(Phrase.VIA_ROOT_OPTION)),
                        tables(site) + " order by 1, 2",
                        site.sql(Phrase.PUBLISHED_SCHEMAS))
                .flatMap(query -> Unreadable.list(site, query, 2, Publications::step).stream())
                .toList();
    }

    /** The steps for these rows of pg_publication_rel. */
    public static List<Step> memberships(Session site, Collection<Long> oids) {
        return oids.isEmpty()
                ? List.of()
                : site.list(tables(site) + " where r.oid = any (?::oid[])", Publications::step, oids);
    }

    /** Whether the site only records publications. */
    public static boolean areDormant(Session site) {
        return hasRecord(site) && site.one("select role <> 'primary' from duet.site", row -> row.getBoolean(1));
    }

    public static List<Step> recorded(Session site) {
        return hasRecord(site)
                ? site.list("select name, statement from duet.publications order by place", Publications::step)
                : List.of();
    }

    public static void record(Session site, List<Step> steps) {
        site.execute("delete from duet.publications");
        site.update(
                "insert into duet.publications select place, name, sql from unnest(?::text[], ?::text[]) with ordinality s (name, sql, place)",
                Lists.transform(steps, Step::name),
                Lists.transform(steps, Step::sql));
    }

    /**
     * Creates the recorded ones on a site that has become the primary, each in the place of any of its name. It can be
     * repeated, and returns what could not be made.
     */
    public static List<String> takeUp(Session site) {
        List<String> failures = new ArrayList<>();
        for (Step step : recorded(site)) {
            site.begin();
            site.execute("lock duet.site in row share mode");
            if (site.update(
                            "delete from duet.publications where statement = ? and (select role from duet.site) = 'primary'",
                            step.sql())
                    > 0) {
                Optional<DuetException> failure = site.attempt(() -> site.execute(
                        (step.sql().startsWith(CREATE) ? drop(step) + "; " : "") + Operators.resolving(step.sql())));
                if (failure.filter(reason -> reason.problem() == Problem.BUSY).isPresent()) {
                    throw failure.get();
                }
                failure.ifPresent(reason -> failures.add(step.object() + " is incomplete: " + reason.getMessage()));
            }
            site.commit();
        }
        return failures;
    }

    /** Records and drops them, in a demotion's transaction. That must not fail for their sake, so they may stay. */
    static void setAside(Session site) {
        site.attempt(() -> {
                    List<Step> present = read(site);
                    if (!present.isEmpty()) {
                        record(
                                site,
                                Stream.concat(present.stream(), recorded(site).stream())
                                        .distinct()
                                        .toList());
                        present.stream()
                                .filter(step -> step.sql().startsWith(CREATE))
                                .forEach(step -> site.execute(drop(step)));
                    }
                })
                .ifPresent(reason -> LoggerFactory.getLogger(Publications.class)
                        .warn("the publications stay: {}", reason.getMessage()));
    }

    private static String tables(Session site) {
        return TABLES.formatted(site.sql(Phrase.PUBLISHED_PART, Operators.markOf("prqual")));
    }

    private static String drop(Step step) {
        return "drop publication if exists " + Sql.identifier(step.name());
    }

    private static boolean hasRecord(Session site) {
        return site.has(Capability.PUBLICATIONS) && SiteSchema.hasTable(site, "publications");
    }

    private static Step step(ResultSet row) throws SQLException {
        return new Step(row.getString(1), row.getString(2));
    }
}
