package duet.state;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import duet.formats.heaps.Baselines;
import duet.model.TableName;
import duet.sites.Attempt;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One dump's way to the baselines. It holds locks meanwhile, so it asks no more of a state database that has once been slow. */
public final class StoredBaselines implements Baselines {
    private static final Logger LOG = LoggerFactory.getLogger(StoredBaselines.class);
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final StateDatabase state;
    private final boolean keeps;
    private boolean givenUp;

    public StoredBaselines(StateDatabase state) {
        this(state, true);
    }

    private StoredBaselines(StateDatabase state, boolean keeps) {
        this.state = state;
        this.keeps = keeps;
    }

    /** For dumps that no standby gets, whose baselines would push out those that the standbys' next deltas need. */
    public static Baselines toRead(StateDatabase state) {
        return new StoredBaselines(state, false);
    }

    @Override
    public Optional<String> find(TableName part, String fingerprint) {
        return ask(db -> db.select(
                                "select content from baseline where part = ? and fingerprint = ?",
                                part.toString(),
                                fingerprint)
                        .mapTo(String.class)
                        .findOne())
                .flatMap(found -> found);
    }

    /** Any one is true of its fingerprint, whoever wrote it, so this needs no leader's lock. */
    @Override
    public void keep(TableName part, String fingerprint, @Nullable String earlier, String baseline) {
        if (!keeps) {
            return;
        }
        ask(db -> db.createUpdate("""
                        with outdated as (delete from baseline where part = :part and fingerprint not in (:fingerprint, coalesce(:earlier, '')))
                        insert into baseline values (:part, :fingerprint, state_now(), :content)
                        on conflict (part, fingerprint) do update set kept_at = excluded.kept_at, content = excluded.content""")
                .bind("part", part.toString())
                .bind("fingerprint", fingerprint)
                .bind("earlier", earlier)
                .bind("content", baseline)
                .execute());
    }

    @CanIgnoreReturnValue
    private <T> Optional<T> ask(Function<Handle, T> work) {
        if (givenUp) {
            return Optional.empty();
        }
        Attempt<T> attempt = new Attempt<>("the state database", PATIENCE, () -> state.read(work));
        attempt.failure().ifPresent(why -> {
            givenUp = true;
            LOG.warn("some heap tables will be copied whole: {}", why);
        });
        return attempt.value();
    }
}
