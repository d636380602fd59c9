package duet.state;

import java.util.Arrays;
import java.util.List;

/** The kinds of notice, stored by name. Each has the words in which its subject is shown. */
public enum Topic {
    PROMETHEUS("prometheus", Life.LEADERS_CHORE),
    GRAPHITE("graphite", Life.LEADERS_CHORE),
    HEARTBEAT("heartbeat", Life.LEADERS_CHORE),
    ALERTS("alerts", Life.LEADERS_CHORE),
    CHANNEL("alerts by ", Life.LEADERS_CHORE),

    DATABASES("further databases", Life.LEADERS_CHORE),
    OTHER_DATABASES("other databases", Life.TERMS_CHORE),
    HOST_IN_CHARGE("hosts of ", Life.TERMS_CHORE),
    QUEUE("queue", Life.TERMS_CHORE),
    RECOVERY("recovery", Life.TERMS_CHORE),
    DISPATCHER("dispatcher", Life.TERMS_CHORE),
    PRUNING("pruning", Life.TERMS_CHORE),
    COVERAGE("coverage", Life.TERMS_CHORE),
    AUDIT("audit trail", Life.TERMS_CHORE),
    LARGE_OBJECTS("large objects", Life.TERMS_CHORE),
    RECONCILE("reconcile", Life.TERMS_CHORE),
    EVICTED("evicted versions", Life.TERMS_CHORE),
    HISTORY("history", Life.TERMS_CHORE),
    WATCH("watch of ", Life.TERMS_CHORE),
    SWEEP("sweep of ", Life.TERMS_CHORE),
    RUNS("runs", Life.TERMS_CHORE),
    VERIFY("scheduled verify", Life.TERMS_CHORE),
    ASKED_POINTS("requested restore points", Life.TERMS_CHORE),
    SITE("site ", Life.TERMS_CHORE),
    FORMER_PRIMARY("former primary ", Life.TERMS_CHORE),
    SEGMENTS("segments of ", Life.TERMS_CHORE),
    SPOOL("spool of ", Life.TERMS_CHORE),
    PENDING("pending requests of ", Life.TERMS_CHORE),
    SCHEMA_SYNC("schema sync to ", Life.TERMS_CHORE),
    ACCESS("access on ", Life.TERMS_CHORE),
    HEALING("old versions on ", Life.TERMS_CHORE),
    PURGE("dropped tables on ", Life.TERMS_CHORE),
    TENDING("upkeep of ", Life.TERMS_CHORE),
    LOAD_REPORTS("follow-ups on ", Life.TERMS_CHORE),
    ARCHIVE_DEBTS("tables owed to ", Life.TERMS_CHORE),
    AUDIT_COPY("audit trail on ", Life.TERMS_CHORE),
    ARCHIVE("archive ", Life.TERMS_CHORE),
    ARCHIVED_SCHEMA("schema for ", Life.TERMS_CHORE),
    POINT("restore point in ", Life.TERMS_CHORE),
    EXPIRY("expiry of ", Life.TERMS_CHORE),

    /** No site is found to be the primary. */
    PRIMARY("primary", Life.FINDING),
    TAKEOVER("takeover", Life.FINDING),
    NEW_DATABASES("unprotected", Life.FINDING),
    DEADLINE("deadline ", Life.FINDING),
    DROPS("drops on ", Life.FINDING),
    RUN("run ", Life.FINDING),
    FORGOTTEN("not enqueued", Life.FINDING),
    DAMAGE("verify of ", Life.FINDING),
    UNAPPLIED_SCHEMA("sync-schema ", Life.FINDING),
    ONLY_ON_STANDBY("only on a standby", Life.FINDING),
    INCOMPLETE_POINT("backup in ", Life.FINDING),
    MISSING_LINK("load ", Life.FINDING),

    LOAD("load ", Life.EVENT),
    REQUEST("request ", Life.EVENT),
    /** Left by another release. */
    OTHER("", Life.EVENT);

    /** What ends a notice. Only an event's ends with age. */
    public enum Life {
        /** A chore that runs as long as the controller leads works again, or is no longer run. */
        LEADERS_CHORE,
        /** The same, of a chore that each term starts anew. */
        TERMS_CHORE,
        /** The check that found it finds it no more, or what it is about is no longer a destination. */
        FINDING,
        EVENT
    }

    private final String lead;
    private final Life life;

    Topic(String lead, Life life) {
        this.lead = lead;
        this.life = life;
    }

    /** The subject of a topic that has only one. */
    public Subject subject() {
        return about("");
    }

    public Subject about(String name) {
        return new Subject(this, name, "", lead + name);
    }

    /** Whether nothing is replicated without this chore. */
    public boolean isVital() {
        return this == QUEUE || this == RECOVERY || this == DISPATCHER;
    }

    Subject about(String site, String item, String label) {
        return new Subject(this, site, item, lead + label + " on " + site);
    }

    static List<Topic> with(Life life) {
        return Arrays.stream(values()).filter(topic -> topic.life == life).toList();
    }
}
