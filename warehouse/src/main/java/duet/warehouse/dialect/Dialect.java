package duet.warehouse.dialect;

import com.google.common.base.Ascii;
import duet.model.Problem;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What one server speaks. Forks use the dialect of the release they descend from. */
public final class Dialect {
    private static final Pattern GREENPLUM_FAMILY =
            Pattern.compile("Greenplum Database|Greengage Database|Cloudberry|WarehousePG");
    private static final Pattern USUAL_PROCESSOR = Pattern.compile(" on (x86_64|aarch64|powerpc64le)-.* 64-bit");
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{(?:(with|without) )?(\\w+) ([^}]*)}");

    private final boolean greenplum;
    private final int major;
    private final boolean usualProcessor;

    private Dialect(boolean greenplum, int major, boolean usualProcessor) {
        this.usualProcessor = usualProcessor;
        this.greenplum = greenplum;
        this.major = major;
    }

    /** Recognises a server from its version() text and its server_version_num, or refuses it. */
    public static Dialect recognise(String version, int number) {
        boolean greenplum = GREENPLUM_FAMILY.matcher(version).find();
        if (number < 120_000 && !(greenplum && number / 100 == 904)) {
            throw Problem.REFUSED.error(
                    "Duet needs PostgreSQL 12, Greenplum 6 or something later. This server is " + version);
        }
        return new Dialect(
                greenplum, number / 10_000, USUAL_PROCESSOR.matcher(version).find());
    }

    public boolean has(Capability capability) {
        return isAmong(capability.servers);
    }

    public String sql(Phrase phrase, Object... arguments) {
        return (isAmong(phrase.servers) ? phrase.theirs : phrase.others).formatted(arguments);
    }

    /** Fills in a resource's <code>${phrase argument}</code>, <code>${with capability sql}</code> and <code>${without capability sql}</code>. */
    public String render(String template) {
        return PLACEHOLDER.matcher(template).replaceAll(found -> Matcher.quoteReplacement(fill(found)));
    }

    private String fill(MatchResult found) {
        String name = Ascii.toUpperCase(found.group(2));
        if (found.group(1) == null) {
            return sql(Phrase.valueOf(name), found.group(3));
        }
        return has(Capability.valueOf(name)) == found.group(1).equals("with") ? found.group(3) : "";
    }

    /** The engine and its major version, for people. */
    public String describe() {
        if (!greenplum) {
            return "PostgreSQL " + major;
        }
        return major < 12 ? "Greenplum 6" : major < 14 ? "Greenplum 7" : "Cloudberry on PostgreSQL " + major;
    }

    public boolean printsLike(Dialect other) {
        return greenplum == other.greenplum && major == other.major;
    }

    /** Whether both are PostgreSQL, and this is an earlier major version. */
    public boolean precedes(Dialect other) {
        return !greenplum && !other.greenplum && major < other.major;
    }

    boolean isAmong(Servers servers) {
        return switch (servers) {
            case POSTGRESQL -> !greenplum;
            case GREENPLUM -> greenplum;
            case GREENPLUM_6 -> major < 12;
            case USUAL_GREENPLUM_6 -> major < 12 && usualProcessor;
            case GREENPLUM_7 -> greenplum && major >= 12 && major < 14;
            case CLOUDBERRY -> greenplum && major >= 14;
            case GREENPLUM_SINCE_7 -> greenplum && major >= 12;
            case SINCE_12 -> major >= 12;
            case SINCE_13 -> major >= 13;
            case SINCE_14 -> major >= 14;
            case SINCE_15 -> major >= 15;
            case SINCE_16 -> major >= 16;
            case SINCE_17 -> major >= 17;
            case SINCE_18 -> major >= 18;
        };
    }
}
